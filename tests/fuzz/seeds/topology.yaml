- topology: t
  cluster_default: true
  tree:
    switches:
      - {switch: a, nodes: [n1, n2]}
      - {switch: top, children: a}
- topology: b
  block: {block_sizes: [1], blocks: [{block: p, nodes: n1}]}
