<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.clew.Clew</id>
  <name>Clew</name>
  <summary>Debug the communication of MPI programs</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>BSD-3-Clause</project_license>
  <developer_name>The Clew contributors</developer_name>
  <!-- The format demands a home page, and Clew has none. -->
  <url type="homepage">https://clew.invalid/</url>
  <description>
    <p>
      Record a run of an MPI program and say what its messages should look like. Clew shows where
      they differ: on which ranks, in which iteration and at which source line. It is for runs that
      hang, race, or go wrong on a few ranks in thousands.
    </p>
    <ul>
      <li>Records unmodified C, C++ and Fortran programs under MPICH and Open MPI</li>
      <li>Finds deadlocks, mismatches, leaks and races</li>
      <li>Shows a match as a tree and a spreadsheet, with plots and a timeline</li>
      <li>Replays a run and halts it for a debugger</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.clew.Clew.desktop</launchable>
  <provides>
    <binary>clew</binary>
    <binary>clew-gui</binary>
    <mediatype>application/x-clew-pack</mediatype>
    <mediatype>application/x-clew-stream</mediatype>
    <mediatype>application/x-otf2</mediatype>
  </provides>
  <recommends>
    <control>keyboard</control>
    <control>pointing</control>
  </recommends>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.2.0" date="2026-12-31"/>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>
