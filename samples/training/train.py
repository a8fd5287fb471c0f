"""Trains a small classifier on a folder that has a subfolder for each class.

    python train.py ../images/photos
    torchrun --nproc-per-node 2 train.py ../images/photos

With --checkpoint, a run that was stopped goes on at the batch after its last save.
"""

import argparse
import os
from pathlib import Path

import torch
from torch import distributed, nn

import imgpre

AUGMENT = "random-crop --size 32 --scale 0.3,1 + flip --horizontal --chance 0.5 + tensorize"
EVALUATE = "resize --short 36 + crop --center 32 + tensorize"
BATCHES_BETWEEN_SAVES = 100


def make_model(classes: int) -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, outputs in [(3, 16), (16, 32), (32, 64)]:
        layers += [nn.Conv2d(inputs, outputs, 3, stride=2), nn.GroupNorm(4, outputs), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, classes))


class Training:
    def __init__(self, loader: imgpre.Loader, checkpoint: Path | None) -> None:
        self.loader, self.checkpoint = loader, checkpoint
        self.model = make_model(len(loader.classes))
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=2e-3)
        self.is_first_rank = not distributed.is_initialized() or distributed.get_rank() == 0
        if checkpoint and checkpoint.exists():
            saved = torch.load(checkpoint)
            self.model.load_state_dict(saved["model"])
            self.optimizer.load_state_dict(saved["optimizer"])
            loader.load_state_dict(saved["loader"])
        self.forward = self.model
        if distributed.is_initialized():
            self.forward = nn.parallel.DistributedDataParallel(self.model)

    def save(self) -> None:
        if not self.checkpoint or not self.is_first_rank:
            return
        state = {
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "loader": self.loader.state_dict(),
        }
        unfinished = self.checkpoint.with_suffix(".new")
        torch.save(state, unfinished)
        unfinished.replace(self.checkpoint)

    def run_epoch(self, epoch: int) -> None:
        losses = []
        self.loader.set_epoch(epoch)
        for batch in self.loader:
            scores = self.forward(torch.from_numpy(batch.images))
            loss = nn.functional.cross_entropy(scores, torch.from_numpy(batch.labels))
            self.optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self.optimizer.step()
            losses.append(loss.item())
            if len(losses) % BATCHES_BETWEEN_SAVES == 0:
                self.save()
        self.save()
        if losses and self.is_first_rank:
            print(f"epoch {epoch}: loss {sum(losses) / len(losses):.4f}")


def accuracy(model: nn.Module, folder: Path) -> float:
    right = total = 0
    with torch.no_grad():
        for batch in imgpre.Loader(folder, EVALUATE, batch_size=256, labels="dirs"):
            guesses = model(torch.from_numpy(batch.images)).argmax(dim=1)
            right += int((guesses.numpy() == batch.labels).sum())
            total += len(batch.labels)
    return right / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--batch-size", type=int, default=4)
    parser.add_argument("--checkpoint", type=Path)
    args = parser.parse_args()

    if "RANK" in os.environ:
        distributed.init_process_group("gloo")
    torch.manual_seed(0)
    loader = imgpre.Loader(
        args.folder, AUGMENT, batch_size=args.batch_size, labels="dirs", shuffle=True, part="auto"
    )
    training = Training(loader, args.checkpoint)
    for epoch in range(loader.state_dict()["epoch"], args.epochs):
        training.run_epoch(epoch)
    if training.is_first_rank:
        print(f"accuracy on the same images: {accuracy(training.model, args.folder):.0%}")
    if distributed.is_initialized():
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
