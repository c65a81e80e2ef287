"""Print every score of seeded covers as JSON. With --check, compare the scores with the JSON on standard input."""

import json
import random
import sys

import fastonmi as fo

TOLERANCE = 1e-12
SHAPES = ((40, 6, 30), (3000, 200, 60), (20_000, 12, 9000), (500, 2000, 6))


def compute_sample_scores():
    rng, scores = random.Random(0), []
    for node_count, community_count, max_size in SHAPES:
        X = [set(rng.sample(range(node_count), rng.randint(1, max_size))) for _ in range(community_count)]
        Y = [{rng.randrange(node_count) if rng.random() < 0.2 else node for node in sorted(members)} for members in X]
        labels = [rng.randrange(community_count) for _ in range(node_count)]
        noisy_labels = [rng.choice([label, label, 0]) for label in labels]
        for pair in ((X, Y), (labels, noisy_labels)):
            comparison = fo.compare(*pair, universe="union")
            scores += [*comparison.to_dict().values(), *comparison.chance("f1", draws=5)]
    return scores


def main():
    scores = compute_sample_scores()
    if "--check" not in sys.argv:
        print(json.dumps(scores))
        return
    errors = [abs(actual - expected) for actual, expected in zip(scores, json.load(sys.stdin), strict=True)]
    print(f"{errors.count(0)} of {len(errors)} scores are bit-identical to those on x86-64 Linux.")
    print(f"The maximum absolute error is {max(errors):.1e}.")
    sys.exit(max(errors) > TOLERANCE)


if __name__ == "__main__":
    main()
