import numpy as np


def plain_step(boards, generations, births, survivals, edges, states=2):
    """The textbook rule, for Life-like and Generations rules."""
    boards = np.asarray(boards).astype(np.int64)
    height, width = boards.shape[-2:]
    for _ in range(generations):
        padding = [(0, 0)] * (boards.ndim - 2) + [(1, 1), (1, 1)]
        live = np.pad(boards == 1, padding, "wrap" if edges == "wrap" else "constant").astype(np.int64)
        neighbours = sum(live[..., y : y + height, x : x + width] for y in range(3) for x in range(3)) - (boards == 1)
        is_live = ((boards == 0) & np.isin(neighbours, births)) | ((boards == 1) & np.isin(neighbours, survivals))
        boards = np.where(is_live, 1, np.where(boards == 0, 0, (boards + 1) % states))
    return boards
