"""What the validation scripts share: counting errors, and printing tables of means."""

import pandas as pd


def false_edges(evaluation):
    edges = evaluation.edges
    return int(((edges["score"] > 0.5) & ~edges["true"]).sum())


def with_error(values, form=".2f"):
    """The mean and its standard error."""
    return f"{values.mean():{form}} ± {values.sem():{form.lstrip('+')}}"


def show(title, table):
    """Prints a DataFrame in Markdown, its index included."""
    cells = pd.DataFrame(table).reset_index()
    cells = cells.map(lambda cell: f"{cell:.2f}" if isinstance(cell, float) else str(cell))
    rows = [map(str, cells.columns), ["---"] * cells.shape[1], *cells.to_numpy()]
    print(f"\n{title}\n", *(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)
