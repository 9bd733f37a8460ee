"""A few model-written sentence pairs, and the models that the fuzzer's inputs are used with."""

import functools
import gzip

import iwsltmt

SOURCE = ["la casa rossa", "la casa", "non vedo la casa di Anna", "vedo Anna", ""]
TARGET = ["the red house", "the house", "I do not see Anna 's house", "I see Anna", ""]
LINKS = ["0-0 1-2 2-1", "0-0 1-1", "0-2 1-0 1-3 3-6 4-5 5-4", "0-0 0-1 1-2", ""]
TEXT = ["non vedo la casa rossa di Zeno", "", "la casa"]
GRAMMARS = {"phrases": {}, "hiero": {"hierarchical": True}, "itg": {"itg": True}}


class Models:
    """Each model is made on first use, in a folder of its name."""

    def __init__(self, folder):
        self.folder, self.output = folder, folder / "output"
        self.ini, self.decoder = functools.cache(self._ini), functools.cache(self._decoder)

    @functools.cached_property
    def arpa(self):
        iwsltmt.train_lm(TARGET[:2] + TARGET[3:], iwsltmt.LmSettings(3), arpa=self.folder / "arpa")
        return self.folder / "arpa"

    @functools.cached_property
    def compiled(self):
        """The ini of the phrase model, over binary files."""
        return iwsltmt.compile_model(self.ini("phrases"), self.folder / "compiled")

    @functools.cached_property
    def for_lattices(self):
        return iwsltmt.compile_model(self.compiled, self.folder / "lattices", None, "lattice")

    def table(self, grammar, name):
        """Return the text of one of a grammar's files."""
        data = self.ini(grammar).with_name(name).read_bytes()
        return gzip.decompress(data) if name.endswith(".gz") else data

    def _ini(self, grammar):
        folder = self.folder / grammar
        iwsltmt.extract_phrases(
            SOURCE,
            TARGET,
            LINKS,
            folder,
            lm=self.arpa,
            threads=1,
            max_length=3,
            **GRAMMARS[grammar],
        )
        return folder / "moses.ini"

    def _decoder(self, ini, **settings):
        return iwsltmt.Decoder(ini, threads=1, **settings)
