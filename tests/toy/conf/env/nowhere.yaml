_target_: toy.Nowhere
dim: 1
table: null
