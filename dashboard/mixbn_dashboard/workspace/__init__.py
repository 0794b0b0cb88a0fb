"""What one browser tab is working on. It outlives the page, so a reload finds it again."""

from mixbn_dashboard.workspace.inputs import GUESS_AGAIN, ROLES, Files, Question, scores_for
from mixbn_dashboard.workspace.runs import Workspace

__all__ = ["GUESS_AGAIN", "ROLES", "Files", "Question", "Workspace", "scores_for"]
