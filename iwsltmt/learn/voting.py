"""The vote: a weighted mean of the voters' log scores, so that linear voters merge into one."""

from collections.abc import Iterable, Mapping

from iwsltmt.core.errors import UserError, require_choice


def vote_shares(chosen: Iterable[str] | None, weights: Mapping[str, float]) -> dict[str, float]:
    """Return the share of each chosen voter, or for None of all. The shares sum to one."""
    chosen = list(weights if chosen is None else chosen)
    for voter in chosen:
        require_choice("voter", voter, weights)
    if not chosen:
        raise UserError(f"choose at least one voter among {', '.join(weights)}")
    total = sum(weight for voter, weight in weights.items() if voter in chosen)
    return {voter: weight / total for voter, weight in weights.items() if voter in chosen}
