"""The model card, written from the model's config."""

from whenabouts.corpora.credits import CREDITS
from whenabouts.encoder.folder import ModelConfig
from whenabouts.training.recipe import Recipe

_LIMITS = """\
## Limits

- English only. The model knows the kinds of text listed above, and is weaker on others.
- Its labels are predictions. Check them before a decision rests on one, and use the probabilities.
- The held-out documents picked the epoch and the thresholds, so their figures are optimistic.
  `whenabouts evaluate` gives test figures; those of the shipped models are in docs/results.md.
- The folder holds no text of its training data. The terms above are those that each source states; a
  repository's licence does not cover text that it took from publishers.
"""


def write_card(config: ModelConfig) -> str:
    encoder = config.encoder
    holds = "Adapters, heads and a retrained copy of" if config.bundle else "Adapters and heads for"
    lines = [
        "# A whenabouts model",
        "",
        f"{holds} the encoder `{encoder.name}`, which has its own licence. Its lower",
        f"{encoder.trunk_layers} layers are frozen and shared.",
        "Use it with `whenabouts.load(FOLDER)` or `--model FOLDER`.",
    ]
    for name, tower in config.towers.items():
        lines += [
            "",
            f"## Tower: {name}",
            "",
            f"Adapter: {tower.adapter.kind}. Heads: {', '.join(tower.heads) or 'the document model'}.",
        ]
        if tower.trunk_layers is not None:
            lines.append(f"It has a trunk of its own, of {tower.trunk_layers} layers.")
        lines += ["", "| trained on | source and terms |", "|---|---|"]
        lines += [f"| {source} | {terms} |" for source, terms in tower.provenance.data.items()]
        if tower.provenance.held_out:
            lines += ["", "| on held-out training documents | |", "|---|---|"]
        lines += [f"| {figure} | {value:.3g} |" for figure, value in tower.provenance.held_out.items()]
    return "\n".join([*lines, "", _LIMITS])


def credits_of(recipe: Recipe) -> dict[str, str]:
    """Each source of a recipe, with its terms."""
    credits = {}
    for source in recipe.data:
        name = source.path.name if source.path else str(source.corpus)
        credits[name] = source.credit if source.path else CREDITS[name]
        if source.teacher:
            credits[name] += " What people have not labelled is model-labelled, by a teacher."
    if recipe.options.get("labelled"):
        credits["torque-answers"] = CREDITS["torque-answers"]
    return credits
