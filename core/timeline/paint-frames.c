/* A lane of a flame chart. Stacks are known only at calls, so a frame spans the calls that were
 * made from it one after another. */
#include "timeline/frames.h"
#include "timeline/scene.h"

enum { LEAST_PARTED_FRAME = 4 };

typedef struct {
    ClewFrameRow frame; /* without a name if the stack is not that deep */
    ClewInterval interval;
} Stay;

static Stay stay_of(const ClewScene *scene, guint32 bar, guint32 depth) {
    ClewFrameRow frames[CLEW_MOST_FRAME_ROWS];
    guint count = clew_list_frames(scene->history->stacks, clew_bar_site(scene->bars, bar), frames);
    return (Stay){depth < count ? frames[depth] : (ClewFrameRow){0},
                  clew_bar_interval(scene->bars, bar)};
}

static void paint_stay(const ClewScene *scene, const Stay *stay, guint32 lane) {
    const ClewPainter *painter = &scene->painter;
    const ClewSearch *search = scene->timeline->search;
    if (!stay->frame.name || !clew_intervals_meet(stay->interval, scene->view))
        return;
    const char *name = clew_quark_text(stay->frame.name);
    double left = floor(fmax(clew_scene_x(scene, stay->interval.start), painter->area.x));
    double right =
        ceil(fmin(clew_scene_x(scene, stay->interval.end), painter->area.x + painter->area.width));
    double top = round(clew_painter_y(painter, lane));
    cairo_rectangle_t box = {left, top, fmax(right - left, 1),
                             round(clew_painter_y(painter, lane + 1)) - top - 1};
    box.width -= box.width >= LEAST_PARTED_FRAME;
    double strength = !search ? 0.55 : clew_search_finds(search, name, NULL) ? 1 : 0.16;
    ClewColour colour =
        clew_colour_mix(scene->theme->background, clew_name_colour(g_str_hash(name)), strength);
    clew_painter_use(painter, colour, 1);
    clew_painter_fill(painter, box);
    if (scene->pitch >= CLEW_LEAST_LABELLED_LANE)
        clew_scene_label(scene, name, box, colour);
    if (stay->frame.stack != CLEW_NO_STACK)
        clew_scene_add_target(scene, box, (ClewPart){CLEW_PART_FRAME, stay->frame.stack});
}

/* It looks at about one call a pixel, and at one on each side of the view. */
void clew_scene_paint_frames(const ClewScene *scene, guint32 lane) {
    ClewLane what = clew_lane_at(&scene->lanes, lane);
    if (what.frame == CLEW_NONE)
        return;
    const ClewTrack *track = clew_bars_track(scene->bars, what.track);
    ClewTrack part = clew_bars_within(scene->bars, what.track, scene->view);
    double pace = clew_interval_length(scene->view) / scene->painter.area.width;
    guint32 end = MIN(part.end + 1, track->end);
    Stay stay = {0};
    for (guint32 bar = MAX(part.first, track->first + 1) - 1; bar < end;) {
        Stay next = stay_of(scene, bar, what.frame);
        guint32 after = clew_bars_seek(scene->bars, bar + 1, end, next.interval.end + pace);
        next.interval.end = clew_bar_interval(scene->bars, after - 1).end;
        if (next.frame.entry == stay.frame.entry) {
            stay.interval.end = next.interval.end;
        } else {
            paint_stay(scene, &stay, lane);
            stay = next;
        }
        bar = after;
    }
    paint_stay(scene, &stay, lane);
}
