"""The names and limits that commands need before they import anything heavy."""

SMOOTHINGS = KNESER_NEY, SHIFT_BETA, WITTEN_BELL = "kneser-ney", "shift-beta", "witten-bell"
#: The ways to estimate a mixture's weights from the text to translate.
ADAPTATIONS = TWO_STEP, SET, SENTENCE = "two-step", "set", "sentence"
#: The most models in a mixture, and in all the features of a moses.ini.
MAX_MODELS = 100
#: The most groups of documents. A general model joins theirs.
MAX_GROUPS = MAX_MODELS - 1
