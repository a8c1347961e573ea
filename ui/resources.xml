<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/clew/Clew">
    <file alias="canvas.ui">pictures/canvas.ui</file>
    <file alias="code-entry.ui">widgets/code-entry.ui</file>
    <file alias="console.ui">panes/console.ui</file>
    <file alias="diagram-view.ui">pictures/diagram-view.ui</file>
    <file alias="finding-list.ui">panes/finding-list.ui</file>
    <file alias="findings-view.ui">panes/findings-view.ui</file>
    <file alias="formula-bar.ui">spreadsheet/formula-bar.ui</file>
    <file alias="inspector.ui">panes/inspector.ui</file>
    <file alias="live-view.ui">pictures/live-view.ui</file>
    <file alias="log-view.ui">widgets/log-view.ui</file>
    <file alias="matrix-view.ui">pictures/matrix-view.ui</file>
    <file alias="measurer.ui">pictures/measurer.ui</file>
    <file alias="overview-page.ui">summaries/overview-page.ui</file>
    <file alias="profile-view.ui">summaries/profile-view.ui</file>
    <file alias="progress-bar.ui">widgets/progress-bar.ui</file>
    <file alias="rank-item.ui">panes/rank-item.ui</file>
    <file alias="rank-list.ui">panes/rank-list.ui</file>
    <file>help-window.ui</file>
    <file>recorder.ui</file>
    <file alias="script-editor.ui">panes/script-editor.ui</file>
    <file alias="replay-view.ui">panes/replay-view.ui</file>
    <file alias="search-bar.ui">panes/search-bar.ui</file>
    <file alias="selection-tabs.ui">panes/selection-tabs.ui</file>
    <file alias="sheet-view.ui">spreadsheet/sheet-view.ui</file>
    <file alias="frame-bar.ui">source/frame-bar.ui</file>
    <file alias="listing.ui">source/listing.ui</file>
    <file alias="source-view.ui">source/source-view.ui</file>
    <file alias="stack-tree.ui">source/stack-tree.ui</file>
    <file alias="stacks-view.ui">source/stacks-view.ui</file>
    <file alias="stacks-window.ui">source/stacks-window.ui</file>
    <file>slicer.ui</file>
    <file>explorer.ui</file>
    <file>start-page.ui</file>
    <file alias="range-bar.ui">pictures/range-bar.ui</file>
    <file alias="timeline-view.ui">pictures/timeline-view.ui</file>
    <file alias="topology-view.ui">pictures/topology-view.ui</file>
    <file alias="verdict-bar.ui">panes/verdict-bar.ui</file>
    <file>window.ui</file>
    <file>workbench.ui</file>
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file alias="languages/clew.lang">../data/clew.lang</file>
    <file alias="icons/scalable/apps/org.clew.Clew.svg">../data/desktop/org.clew.Clew.svg</file>
  </gresource>
</gresources>
