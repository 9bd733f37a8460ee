"""Statistical machine translation of speech and text, with Moses's file formats.

Every name below is imported on first use, so `import iwsltmt` costs nothing.
"""

import importlib
import logging
from typing import Any

__version__ = "0.1.0"

_MODULE_OF = {
    "Decoder": "search.decoder",
    "compile_model": "search.compile",
    "decode_file": "search.output",
    "Translator": "system.translator",
    "import_model": "system.folder",
    "run_recipe": "system.recipe",
    "tune_weights": "tune.loop",
    "extract_phrases": "phrases.extract",
    "filter_tables": "phrases.filter",
    "combine_tables": "phrases.combine",
    "cluster_file": "align.classes",
    "show_alignment": "formats.link_grid",
    "Preparer": "text.prepare",
    "prepare_file": "text.prepare",
    "Restorer": "text.restore",
    "restore_file": "text.restore",
    "train_truecaser": "text.train_casing",
    "train_recaser": "text.train_casing",
    "train_scheme": "text.train_scheme",
    "clean_corpus": "text.clean",
    "score": "metrics.score",
    "compare": "metrics.score",
    "convert_sets": "text.convert",
    "convert_pairs": "text.convert",
    "write_submission": "text.convert",
    "Tagger": "tag.tagger",
    "train_tagger": "tag.files",
    "tag_file": "tag.files",
    "LmSettings": "lm.train",
    "train_lm": "lm.train",
    "mix_lms": "lm.mix",
    "cluster_documents": "lm.documents",
    "train_mixture": "lm.group_models",
    "binarize_model": "lm.model",
    "perplexity": "lm.perplexity",
    "Aligner": "align.aligner",
    "align_files": "align.files",
    "symmetrize_files": "align.symmetrize",
    "alignment_error_rate": "align.error_rate",
    "LatticeSet": "lattice.sets",
    "LatticeSettings": "lattice.files",
    "convert_lattices": "lattice.files",
    "lattice_oracle": "lattice.files",
    "draw_lattice": "lattice.files",
    "Speaker": "text.spoken",
    "spoken_file": "text.spoken",
    "resegment": "metrics.resegment",
    "train_senses": "wsd.corpus",
    "SenseChooser": "wsd.sentences",
    "train_senseval": "wsd.senseval",
    "answer_senseval": "wsd.senseval",
    "score_senseval": "wsd.senseval",
    "NameRecognizer": "ner.recognizer",
    "NameMarker": "ner.markup",
    "train_recognizer": "ner.files",
    "tag_names": "ner.files",
    "score_recognizer": "ner.files",
    "Transliterator": "ner.transliteration",
    "train_transliterator": "ner.transliteration",
    "score_transliterator": "ner.transliteration",
    "Reranker": "rerank.reranker",
    "train_reranker": "rerank.files",
    "rerank_file": "rerank.files",
    "train_pos_lms": "rerank.pos",
    "split_folds": "rerank.folds",
    "Consensus": "rerank.consensus",
    "consensus_file": "rerank.consensus",
    "read_nbest": "formats.nbest_reader",
    "add_second_pass": "system.extend",
    "choose_system": "rerank.choose",
    "train_joint_model": "neural.model",
    "write_report": "report.page",
    "report_work": "system.report",
    "run_job": "cluster.jobs",
    "select_data": "select.selection",
    "GrammarSettings": "phrases.grammars",
    "FormatError": "core.errors",
    "UserError": "core.errors",
}
__all__ = sorted(_MODULE_OF)

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
