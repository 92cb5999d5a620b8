"""pyg_epoch.py GRAPHS.npz MODEL.json THREADS: prints PyG's seconds for one epoch of training.

Runs in the peers' environment. The network has the sizes that `molweave inspect --json` reported.
Batches and neighbour lists are made before the clock starts, which molweave's are not. Labels are
random, since they do not affect the time.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import Linear, ModuleList, ReLU, Sequential
from torch_geometric import nn
from torch_geometric.data import Batch, Data

Network = tuple[Any, Callable[[Any], Any]]  # What holds the parameters, and the forward pass.


def molecules(arrays: dict[str, Any], cutoff: float) -> list[Any]:
    split = arrays["atom_split"]
    result = []
    for number in range(len(arrays["ok"])):
        own = split == number
        if cutoff:
            positions = arrays["positions"][own]
            near = (torch.cdist(positions, positions) < cutoff).fill_diagonal_(False)
            data = Data(z=arrays["elements"][own], pos=positions, edge_index=near.nonzero().T)
        else:
            inside = own[arrays["edges"][:, 0]]
            edges = arrays["edges"][inside].T - own.nonzero()[0]
            features = arrays["edge_features"][inside]
            data = Data(x=arrays["atom_features"][own], edge_index=edges, edge_attr=features)
        result.append(data)
    return result


def convolution(sizes: dict[str, Any], inputs: int) -> Any:
    width = sizes["width"]
    if sizes["model"] == "gcn":
        return nn.GCNConv(inputs, width)
    if sizes["model"] == "gin":
        return nn.GINConv(Sequential(Linear(inputs, width), ReLU(), Linear(width, width)))
    heads = sizes["attention_heads"]
    return nn.GATConv(inputs, width // heads, heads, edge_dim=sizes["bond_features"], fill_value=0)


def graph_network(sizes: dict[str, Any]) -> Network:
    inputs = [sizes["atom_features"]] + [sizes["width"]] * (sizes["depth"] - 1)
    layers = ModuleList(convolution(sizes, count) for count in inputs)
    hidden = sizes["head_width"]
    head = Sequential(Linear(sizes["width"], hidden), ReLU(), Linear(hidden, 1))

    def forward(batch: Any) -> Any:
        states = batch.x
        bonds = [batch.edge_attr] if sizes["model"] == "gat" else []
        for layer in layers:
            states = layer(states, batch.edge_index, *bonds).relu()
        return head(nn.global_add_pool(states, batch.batch) / sizes["readout_divisor"])

    return ModuleList([layers, head]), forward


def schnet(sizes: dict[str, Any]) -> Network:
    ready: list[Any] = []
    network = nn.SchNet(
        hidden_channels=sizes["width"],
        num_filters=sizes["width"],
        num_interactions=sizes["depth"],
        num_gaussians=sizes["gaussians"],
        cutoff=sizes["cutoff"],
        interaction_graph=lambda *_: ready.pop(),
    )

    def forward(batch: Any) -> Any:
        source, target = batch.edge_index
        ready.append((batch.edge_index, (batch.pos[source] - batch.pos[target]).norm(dim=1)))
        return network(batch.z, batch.pos, batch.batch)

    return network, forward


def main() -> None:
    torch.set_num_threads(int(sys.argv[3]))
    model = json.loads(Path(sys.argv[2]).read_text())
    sizes, size = model["architecture"], int(model["training"]["batch_size"])
    arrays = {name: torch.from_numpy(array) for name, array in np.load(sys.argv[1]).items()}
    graphs = molecules(arrays, sizes.get("cutoff", 0))
    batches = [Batch.from_data_list(graphs[i : i + size]) for i in range(0, len(graphs), size)]
    network, forward = schnet(sizes) if sizes["model"] == "schnet" else graph_network(sizes)
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-4, fused=True)
    times = []
    for _ in range(4):
        start = time.perf_counter()
        for batch in batches:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(forward(batch), torch.randn(len(batch), 1)).backward()
            optimizer.step()
        times.append(time.perf_counter() - start)
    print(min(times))


if __name__ == "__main__":
    main()
