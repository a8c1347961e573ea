<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-clew-pack">
    <comment>Packed Clew trace</comment>
    <generic-icon name="package-x-generic"/>
    <glob pattern="*.clewz"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x5c\x2a\x4d\x18\x10\x00\x00\x00clewz\x00"/>
    </magic>
  </mime-type>
  <!-- A folder cannot have a type, so a bundle is opened by any of its streams. -->
  <mime-type type="application/x-clew-stream">
    <comment>Clew trace of one rank</comment>
    <glob pattern="rank-*.stream"/>
    <glob pattern="ranks.streams"/>
    <magic priority="60">
      <match type="string" offset="0" value="CLEWRANK"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-otf2">
    <comment>OTF2 trace archive</comment>
    <acronym>OTF2</acronym>
    <expanded-acronym>Open Trace Format 2</expanded-acronym>
    <glob pattern="*.otf2"/>
  </mime-type>
  <mime-type type="text/x-clew">
    <comment>Clew script</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="text-x-script"/>
    <glob pattern="*.ari"/>
  </mime-type>
</mime-info>
