/* Records the exception that ends a Python program. */
#pragma once

/* Does nothing unless the process is the `python` program. One that embeds the interpreter may
 * print an exception and go on. */
void clew_watch_python_exceptions(void);
