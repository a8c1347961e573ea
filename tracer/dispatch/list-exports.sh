#!/bin/sh
# list-exports.sh NM TRACER...: prints a row for each function that a dispatcher stands in for,
# in the order of strcmp(). Fortran's ways to start MPI are among them, since a Fortran library may
# go straight to PMPI_Init, and so load no tracer. A build for races links hooks on GLib into all.
set -eu
nm=$1
shift
symbols=$("$nm" -D --defined-only "$@")
{
  echo "$symbols" | awk '$2 == "T" && $3 !~ /^(_init$|_fini$|clew_|g_)/ { print $3 }'
  printf 'mpi_%s_\n' init init_f08 init_thread init_thread_f08 session_init session_init_f08
} | LC_ALL=C sort -u | awk '{
  kind = /^MPI_/ ? "MPI_FUNCTION" : /^mpi_/ ? "FORTRAN_FUNCTION" : /^__cyg_/ ? "HOOK" : "LIBC_FUNCTION"
  if (/^sh(mem|malloc|realloc|free)|^start_pes$/) kind = "SHMEM_FUNCTION"
  print "EXPORT(" $0 ", " kind ")"
}'
