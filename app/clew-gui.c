/* The window, which `clew open` starts. */
#include "application.h"

int main(int argc, char **argv) {
    if (!gtk_init_check()) {
        g_printerr("clew: there is no display to open a window on; 'clew query' needs none\n");
        return 2;
    }
    g_autoptr(AdwApplication) application = clew_application_new();
    return g_application_run(G_APPLICATION(application), argc, argv);
}
