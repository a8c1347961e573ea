<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/clew/Clew">
    <file>canvas.ui</file>
    <file>code-entry.ui</file>
    <file>console.ui</file>
    <file>diagram-view.ui</file>
    <file>finding-list.ui</file>
    <file>findings-view.ui</file>
    <file>formula-bar.ui</file>
    <file>inspector.ui</file>
    <file>log-view.ui</file>
    <file>matrix-view.ui</file>
    <file>progress-bar.ui</file>
    <file>rank-item.ui</file>
    <file>rank-list.ui</file>
    <file>recorder.ui</file>
    <file>replay-view.ui</file>
    <file>sheet-view.ui</file>
    <file>start-page.ui</file>
    <file>timeline-view.ui</file>
    <file>topology-view.ui</file>
    <file>window.ui</file>
    <file>workbench.ui</file>
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file alias="languages/clew.lang">../data/clew.lang</file>
    <file alias="icons/scalable/apps/org.clew.Clew.svg">../data/org.clew.Clew.svg</file>
  </gresource>
</gresources>
