#!/usr/bin/env bash
# The comparison with the papers in docs/results.md, on their short schedule.
# Each resumes where it stopped.
# Usage: benchmarks/papers.sh DATA_FOLDER OUTPUT_FOLDER EXPERIMENT...
set -euo pipefail
data=$1 out=$2
shift 2

trial() { textmosaic trial --schedule paper "$@"; }

ner() {
  trial "$data/ner/$2" --eval "$data/ner/$3" --test "$data/ner/$4" --task ner \
    --sample 32 --eval-sample 250 --test-sample 1000 -o "$out/$1" \
    --compare crop --compare concat --compare mosaic --compare mosaic:tiles=4
}
conll() { ner conll conll2003-iob2/{train.txt.gz,dev.txt,test.txt}; }
ncbi() { ner ncbi ncbi-disease/{train.tsv.gz,devel.tsv,test.tsv}; }

samsum() {
  trial "$data/summarization/samsum/validation.json" --task summarization \
    --eval "$data/summarization/samsum/test.jsonl" --eval-sample 200 \
    --sample 64 --seeds 3 --compare concat -o "$out/samsum"
}

robustqa() {
  trial "$data/qa/robustqa/oodomain_train/relation_extraction" --task qa \
    --eval "$data/qa/robustqa/oodomain_val/relation_extraction" \
    --model distilbert/distilbert-base-cased-distilled-squad --batch-size 16 \
    --learning-rate 1e-5 --epochs 3 --min-steps 0 --longest-output 15 --seeds 3 -o "$out/robustqa" \
    --compare masking --compare xrd --compare xri --compare simple-xri
  # The twelve augmented models, as the paper merges twelve.
  textmosaic ensemble "$out"/robustqa/runs/{masking,xrd,xri,simple-xri}-*/*/eval-predictions.json \
    --strategy adaptive --gold "$out/robustqa/eval.jsonl" -o "$out/robustqa/adaptive.json"
}

for experiment in "$@"; do "$experiment"; done
