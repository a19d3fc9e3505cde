"""Who made each corpus, and on what terms it is offered. Model cards quote this."""

CREDITS = {
    "tempeval": (
        "TimeBank and AQUAINT as cleaned for TempEval-3 (UzZaman et al. 2013), with the labels of MATRES"
        " (Ning et al. 2018) and TimeBank-Dense (Cassidy et al. 2014). No terms stated; the text is "
        "publishers' news."
    ),
    "torque": (
        "TORQUE (Ning et al. 2020), Apache-2.0; the text is publishers' news. The partial training file "
        "is rebuilt from Natural Instructions (Apache-2.0) and TORQUESTRA (in a GPL-3.0 repository)."
    ),
    "torque-answers": "This project's answers to the questions that the partial file leaves unanswered, "
    "model-labelled; Apache-2.0.",
    "torque-written": "This project's questions and answers, model-labelled, on TempEval-3's silver newswire "
    "(Gigaword), which states no terms.",
    "ordered": "This project's order of verbs, model-labelled, on TempEval-3's silver newswire (Gigaword; no "
    "terms stated), publishers' news in ramybaly/Article-Bias-Prediction (an Apache-2.0 repository) and "
    "Wikinews (CC BY 2.5).",
    "udst": ("UDS-T (Vashishtha et al. 2019) on the UD English Web Treebank, CC BY-SA 4.0."),
    "typical": "This project's invented events with their typical values, model-labelled; Apache-2.0.",
    "timebank": "TimeBank events with the durations of Pan et al. (2006), as split and formatted for TacoLM "
    "(Zhou et al. 2020). No terms stated; the text is publishers' news.",
    "mctaco": "MC-TACO (Zhou et al. 2019). No terms stated.",
    "plausible": "This project's invented questions in MC-TACO's manner, model-labelled; Apache-2.0.",
    "stories": (
        "ROCStories (Mostafazadeh et al. 2016), under its own terms; labelled by rule from spaCy's parse."
    ),
    "tdg": "Temporal dependency graphs (Yao et al. 2020). No terms stated; the text is Wikinews, CC BY 2.5.",
    "timebank_times": "TimeBank-Dense's documents with the labels of EventTime (Reimers et al. 2016) and "
    "TDDMan (Naik et al. 2019), no terms stated, and of NarrativeTime (Rogers et al. 2022), MIT; the text is "
    "publishers' news.",
    "maccrobat": "MACCROBAT2020 (Caufield et al. 2019), from a republication that states no terms; the "
    "text is journals' case reports.",
    "ecbplus": "ECB+ (Cybulska and Vossen 2014), CC BY 3.0; the text is publishers' news.",
    "chronologies": (
        "This project's chronologies, model-labelled. The texts are news, Wikipedia, post-mortems, court "
        "opinions, clinical and accident reports, minutes, blogs, diaries and public-domain fiction, each "
        "under the terms of the source that its labels name; and model-written mail, chats and notes."
    ),
    "raw/newswire": "TempEval-3's silver newswire (Gigaword). No terms stated.",
    "raw/news": "Publishers' news in ramybaly/Article-Bias-Prediction, an Apache-2.0 repository.",
    "raw/wikinews": "Wikinews, CC BY 2.5.",
    "raw/wikipedia": "English Wikipedia, CC BY-SA.",
    "raw/oanc": "The Open American National Corpus.",
    "raw/recipes": "Scraped recipes in dpapathanasiou/recipes, an MIT repository.",
    "raw/stories": "ROCStories (Mostafazadeh et al. 2016), under its own terms.",
}
