"""Tiny, untrained Hugging Face models of the real classes."""

import io
import json

import sentencepiece
import torch


def save_bert(folder, lines, layers=2):
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = sorted({letter for line in lines for letter in line if letter.strip()})
    words = sorted({word for line in lines[:5] for word in line.split() if word.isalpha()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{own}" for own in letters), *words]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    sizes = dict(hidden_size=16, intermediate_size=32, num_hidden_layers=layers, num_attention_heads=2)
    torch.manual_seed(0)
    tokenizer = BertTokenizer(vocab=vocabulary, do_lower_case=False)
    model = BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).eval().requires_grad_(False)
    for part in (tokenizer, model):
        part.save_pretrained(folder)
    return tokenizer, model


def save_translator(folder, family, lines):
    """Marian is de-en. M2M100 and NLLB have their real language lists."""
    import transformers

    folder.mkdir(parents=True)
    learnt = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=learnt, vocab_size=120, hard_vocab_limit=False, minloglevel=2
    )
    (spm := folder / "pieces.spm").write_bytes(learnt.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=learnt.getvalue())
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *processor.id_to_piece(list(range(3, len(processor))))]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    (listed := folder / "vocab.json").write_text(json.dumps(vocabulary))
    if family == "marian":
        tokenizer = transformers.MarianTokenizer(str(spm), str(spm), str(listed), source_lang="de", target_lang="en")
    elif family == "m2m100":
        tokenizer = transformers.M2M100Tokenizer(str(listed), str(spm))
    else:
        tokenizer = transformers.NllbTokenizer(
            vocab=vocabulary, merges=[], extra_special_tokens=["deu_Latn", "eng_Latn"]
        )
    config = (transformers.MarianConfig if family == "marian" else transformers.M2M100Config)(
        vocab_size=len(vocabulary) + 220 * (family != "marian"), d_model=16, encoder_layers=1,
        decoder_layers=1, encoder_attention_heads=2,
        decoder_attention_heads=2, encoder_ffn_dim=16, decoder_ffn_dim=16, pad_token_id=1, eos_token_id=2,
        decoder_start_token_id=2, forced_eos_token_id=2, init_std=1.0,
    )  # fmt: skip
    torch.manual_seed(0)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    model.get_output_embeddings().weight.detach()[len(vocabulary) :] /= 4  # or it would write only language symbols
    for part in (tokenizer, model):
        part.save_pretrained(folder)
    return tokenizer, model
