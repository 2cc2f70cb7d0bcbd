-- Format 1 did not fold katakana to hiragana for searching. This comes before the index is made.
UPDATE catalog SET folded = fold_text(folded) WHERE folded GLOB '*[ァ-ヶ]*';
