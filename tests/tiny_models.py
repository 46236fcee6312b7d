"""Tiny untrained models with a tokenizer for the sample files, so that tests need no download."""

import re

from support import SAMPLES

_TEXTS = ("qa_squad.json", "ner.conll", "summarization.jsonl", "classification.csv")
_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


def build_tiny_models(folder, seed=0):
    """Saves an encoder as `folder/bert` and a sequence-to-sequence model as `folder/t5`."""
    import torch
    import transformers

    text = " ".join((SAMPLES / name).read_text().replace("\\n", " ") for name in _TEXTS).lower()
    words = [*_SPECIAL, *sorted(set(re.findall(r"[^\W_]+|\S", text)))]
    tokenizer = transformers.BertTokenizer(
        vocab={word: number for number, word in enumerate(words)}, do_lower_case=True
    )
    torch.manual_seed(seed)
    bert = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    t5 = transformers.T5Config(
        vocab_size=len(words),
        d_model=32,
        d_kv=16,
        d_ff=64,
        num_layers=1,
        num_heads=2,
        eos_token_id=3,
        decoder_start_token_id=0,
    )
    transformers.BertModel(bert).save_pretrained(folder / "bert")
    transformers.T5ForConditionalGeneration(t5).save_pretrained(folder / "t5")
    tokenizer.save_pretrained(folder / "bert")
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    tokenizer.init_kwargs["model_input_names"] = tokenizer.model_input_names
    tokenizer.save_pretrained(folder / "t5")
    return folder
