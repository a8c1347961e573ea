/* The part of the interface POMP2 that opari2 calls under Clew's options. A region is one
 * directive, and its description has its place.
 *
 * This comes before the program's first line, so it may include nothing. */
#ifndef CLEW_POMP_H
#define CLEW_POMP_H

#ifdef __cplusplus
extern "C" {
#endif

typedef void *OPARI2_Region_handle;
typedef long POMP2_Task_handle;

#define CLEW_POMP_REGION OPARI2_Region_handle *
#define CLEW_POMP_TASK POMP2_Task_handle
#define CLEW_POMP_CREATION (CLEW_POMP_REGION, CLEW_POMP_TASK *, CLEW_POMP_TASK *, int, const char *)

#pragma GCC visibility push(default)
int POMP2_Lib_get_max_threads(void);
void POMP2_Assign_handle(CLEW_POMP_REGION, const char *);
void POMP2_Parallel_fork(CLEW_POMP_REGION, int, int, CLEW_POMP_TASK *, const char *);
void POMP2_Parallel_begin(CLEW_POMP_REGION);
void POMP2_Parallel_end(CLEW_POMP_REGION);
void POMP2_Parallel_join(CLEW_POMP_REGION, CLEW_POMP_TASK);
void POMP2_For_enter(CLEW_POMP_REGION, const char *);
void POMP2_For_exit(CLEW_POMP_REGION);
void POMP2_Workshare_enter(CLEW_POMP_REGION, const char *);
void POMP2_Workshare_exit(CLEW_POMP_REGION);
void POMP2_Sections_enter(CLEW_POMP_REGION, const char *);
void POMP2_Section_begin(CLEW_POMP_REGION, const char *);
void POMP2_Section_end(CLEW_POMP_REGION);
void POMP2_Sections_exit(CLEW_POMP_REGION);
void POMP2_Single_enter(CLEW_POMP_REGION, const char *);
void POMP2_Single_begin(CLEW_POMP_REGION);
void POMP2_Single_end(CLEW_POMP_REGION);
void POMP2_Single_exit(CLEW_POMP_REGION);
void POMP2_Master_begin(CLEW_POMP_REGION, const char *);
void POMP2_Master_end(CLEW_POMP_REGION);
void POMP2_Critical_enter(CLEW_POMP_REGION, const char *);
void POMP2_Critical_begin(CLEW_POMP_REGION);
void POMP2_Critical_end(CLEW_POMP_REGION);
void POMP2_Critical_exit(CLEW_POMP_REGION);
void POMP2_Barrier_enter(CLEW_POMP_REGION, CLEW_POMP_TASK *, const char *);
void POMP2_Barrier_exit(CLEW_POMP_REGION, CLEW_POMP_TASK);
void POMP2_Implicit_barrier_enter(CLEW_POMP_REGION, CLEW_POMP_TASK *);
void POMP2_Implicit_barrier_exit(CLEW_POMP_REGION, CLEW_POMP_TASK);
void POMP2_Task_create_begin CLEW_POMP_CREATION;
void POMP2_Task_create_end(CLEW_POMP_REGION, CLEW_POMP_TASK);
void POMP2_Task_begin(CLEW_POMP_REGION, CLEW_POMP_TASK);
void POMP2_Task_end(CLEW_POMP_REGION);
void POMP2_Untied_task_create_begin CLEW_POMP_CREATION;
void POMP2_Untied_task_create_end(CLEW_POMP_REGION, CLEW_POMP_TASK);
void POMP2_Untied_task_begin(CLEW_POMP_REGION, CLEW_POMP_TASK);
void POMP2_Untied_task_end(CLEW_POMP_REGION);
void POMP2_Taskwait_begin(CLEW_POMP_REGION, CLEW_POMP_TASK *, const char *);
/* The wrappers look for this line as the last. */
void POMP2_Taskwait_end(CLEW_POMP_REGION, CLEW_POMP_TASK);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
