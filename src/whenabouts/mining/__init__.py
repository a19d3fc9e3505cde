"""Weak labels of temporal common sense from raw text, after SLEER (Cai et al. 2022) and TacoLM."""

from whenabouts.mining.miner import mine, mine_sentences
from whenabouts.mining.quotas import Caps, MiningReport
from whenabouts.mining.tuples import MinedTuple, read_tuples

__all__ = ["Caps", "MinedTuple", "MiningReport", "mine", "mine_sentences", "read_tuples"]
