"""What one browser tab is working on. It outlives the page, so a reload finds it again."""

from mixbn_dashboard.workspace.inputs import (
    ADJUSTMENTS,
    GUESS_AGAIN,
    ROLES,
    Files,
    Question,
    not_default,
    scores_for,
)
from mixbn_dashboard.workspace.runs import Workspace

__all__ = [
    "ADJUSTMENTS",
    "GUESS_AGAIN",
    "ROLES",
    "Files",
    "Question",
    "Workspace",
    "not_default",
    "scores_for",
]
