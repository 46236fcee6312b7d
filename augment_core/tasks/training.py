"""Each task's models and schedules."""

from dataclasses import replace

from augment_core.tasks.defaults import Choice, Defaults, Schedule, Training

_QA = Training(
    "answering",
    batch_size=12,
    learning_rate=3e-5,
    min_steps=200,
    warmup=0.1,
    window=384,
    longest_output=10,
)
_LONG_QA = replace(_QA, longest_output=128, other_windows=1)
_TAGGING = Training("tagging", learning_rate=1e-4, min_steps=120, warmup=0.1)
_NER = replace(_TAGGING, window=128, valid_tags=True)
_SUMMARIZING = Training("summarizing", window=1024, longest_output=128)
_FASTER = replace(_SUMMARIZING, learning_rate=3e-4, min_steps=80)
# With many classes, a rate that is high enough for the head can wreck the layers below it.
_CLASSIFYING = Training(
    "classifying", batch_size=16, learning_rate=1e-4, head_rate_factor=10, min_steps=160, warmup=0.1
)

DEFAULTS = {
    "qa": Defaults(
        converged=Schedule(
            "deepset/roberta-base-squad2",
            (
                Choice(replace(_LONG_QA, epochs=3, min_steps=20), "QuestionAnswering"),
                Choice(_LONG_QA),
            ),
            "deepset/xlm-roberta-base-squad2",
        ),
        paper=Schedule.of("FacebookAI/roberta-base", _QA),
        format_2=Schedule.of("FacebookAI/roberta-base", _QA),
        # With p=0.5, the model also sees rows of natural length, like those that it is tested on.
        shortlist=(
            *("concat", "concat:p=0.5", "mosaic", "mosaic:p=0.5"),
            *("masking", "xrd", "xri", "eda:p=0.5"),
        ),
    ),
    "ner": Defaults(
        converged=Schedule(
            "deepset/roberta-base-squad2",
            (
                Choice(
                    replace(_NER, head="asking", learning_rate=5e-5, min_steps=80),
                    "QuestionAnswering",
                ),
                Choice(_NER),
            ),
            "FacebookAI/xlm-roberta-base",
        ),
        paper=Schedule.of("google-bert/bert-base-uncased", Training("tagging")),
        format_2=Schedule.of("google-bert/bert-base-uncased", _TAGGING),
        shortlist=(
            *("new-names", "new-names+concat:p=0.5", "mention-replace", "token-replace"),
            *("concat:p=0.5", "mosaic", "mosaic:p=0.5", "eda:p=0.5"),
        ),
    ),
    "summarization": Defaults(
        converged=Schedule.of("google-t5/t5-small", _FASTER),
        paper=Schedule.of("google-t5/t5-small", _SUMMARIZING),
        format_2=Schedule.of("google-t5/t5-small", _FASTER),
        shortlist=("concat", "concat:p=0.5", "xri", "xri:p=0.5"),
    ),
    "classification": Defaults(
        converged=Schedule(
            "sentence-transformers/all-mpnet-base-v2",
            (
                Choice(Training("frozen", epochs=4, window=384), "SentenceEncoder"),
                Choice(_CLASSIFYING),
            ),
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            compare="eda",
        ),
        # The papers train no classifier. This is their NER schedule.
        paper=Schedule.of("distilbert/distilbert-base-uncased", Training("classifying"), "eda"),
        format_2=Schedule.of("distilbert/distilbert-base-uncased", _CLASSIFYING, "eda"),
        shortlist=("eda", "eda:p=0.5", "sr", "ri", "rs", "rd", "masking", "masking:p=0.5"),
        shortlist_with_llm=("rewrite:k=2,p=0.5",),
    ),
}
