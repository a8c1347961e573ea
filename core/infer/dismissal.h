/* A server's loops may have any number of rounds, so its own events never show that it forgot a
 * client. That shows only in the client, which still waits when the server has moved on. */
#pragma once

#include "infer/trial.h"

/* Adds a lapse on the server for each client that the trial leaves waiting like that. */
void clew_report_missing_dismissals(ClewTrial *trial, const ClewExpecter *expecter);
