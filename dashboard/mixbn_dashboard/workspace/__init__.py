"""What one browser tab is working on. It outlives the page, so a reload finds it again."""

from mixbn_dashboard.workspace.runs import Workspace as Workspace
