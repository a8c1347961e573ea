CFLAGS = -O2 -MMD
CXXFLAGS = -O2

mixed: main.o mesh.o flow.o
	$(CC) $^ -o $@

%.o: %.f90
	$(FC) -O2 -c $<
