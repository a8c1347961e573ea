#pragma once

/* Leaves a request open. */
void vendor_notify(void);
