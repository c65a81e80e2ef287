"""Plot docs/matches.png: 400 communities, against a simulated result with split, merged and missed communities."""

import sys

import numpy as np

import fastonmi as fo

NODE_COUNT = 40_000
rng = np.random.default_rng(0)
true_cover = [rng.choice(NODE_COUNT, size, replace=False) for size in np.geomspace(8, 600, 400).astype(int)]


def add_noise(community):
    """Return `community` with up to 30% of its members removed, and up to 25% of its size added as random nodes."""
    retained_members = community[rng.random(len(community)) < rng.uniform(0.7, 1)]
    random_members = rng.integers(NODE_COUNT, size=int(len(community) * rng.uniform(0, 0.25)))
    return [*retained_members, *random_members]


detected_cover = []
for index, community in enumerate(true_cover):
    # true_cover is sorted by size. Large communities have a higher split probability and a lower merge probability.
    size_quantile = index / len(true_cover)
    miss_probability = 0.12
    split_probability = 0.5 * size_quantile**2
    merge_probability = 0.5 * (1 - size_quantile) ** 2
    random_value = rng.random()
    if random_value < miss_probability:
        detected_cover.append(add_noise(np.append(community[::2], rng.integers(NODE_COUNT, size=len(community)))))
    elif random_value < miss_probability + split_probability:
        detected_cover += map(add_noise, np.array_split(community, rng.integers(2, 5)))
    elif random_value > 1 - merge_probability:
        merge_index = index + rng.integers(len(true_cover) - index)
        detected_cover.append(add_noise(np.append(community, true_cover[merge_index])))
    else:
        detected_cover.append(add_noise(community))

output_path = sys.argv[1] if len(sys.argv) > 1 else "docs/matches.png"
fo.compare(true_cover, detected_cover).plot(output_path, names=("the truth", "an algorithm"))
