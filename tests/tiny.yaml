# Laid over configs/demo.yaml. Nothing can be downloaded.
experiment: tiny
languages: [en, de, fr]
downloads: []
valid: {held_out: 20}
tests: [{name: synthetic, held_out: 30}]
vocabulary: 420
joint_vocabulary: 800
tagger: {steps: 10, shards: 1}
model: {width: 32, feed_forward: 64, heads: 2, encoder_layers: 1, decoder_layers: 1, dropout: 0.1}
training: {batch_tokens: 120, batches_per_pair: 2, learning_rate: 0.01, warmup_updates: 5, validate_every: 4}
stopping: {max_updates: 12}
on_code_change: ask
xnli: {test_pairs: 30, epochs: 2}
gender: {train_rows: 30}
umap: {sentences: 10}
