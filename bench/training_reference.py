"""Prints PyTorch's losses for the test `three_steps_lose_what_they_do_in_pytorch`."""

import torch
from transformers import BertConfig, BertModel

IDS = torch.tensor([[2, 4, 7, 8, 9, 3], [2, 5, 6, 3, 0, 0], [2, 4, 5, 7, 3, 0]])
GOLD = torch.tensor([[1.0, 0, 0], [0, 1, 1], [1, 1, 0]])


def main() -> None:
    config = BertConfig(
        vocab_size=10,
        hidden_size=16,
        intermediate_size=24,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=12,
    )
    backbone, head = BertModel(config, add_pooling_layer=False).eval(), torch.nn.Linear(16, 3)
    named = [*backbone.named_parameters(), *head.named_parameters("classifier")]
    groups = []
    for name, tensor in named:
        places = torch.arange(tensor.numel(), dtype=torch.float64)
        values = name.endswith("LayerNorm.weight") + 0.3 * torch.sin(sum(name.encode()) + 0.7 * places**2)
        tensor.data = values.float().reshape(tensor.shape)
        rate = 0.03 if name.startswith("classifier") else 0.01
        groups.append({"params": [tensor], "lr": rate, "weight_decay": 0.1 if tensor.dim() > 1 else 0})
    optimizer, mask = torch.optim.AdamW(groups), IDS > 0
    for _ in range(3):
        tokens = backbone(IDS, attention_mask=mask).last_hidden_state
        pooled = (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(head(pooled), GOLD)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_([tensor for _, tensor in named], 0.5)
        optimizer.step()
        print(f"{loss.item():.6f}")


if __name__ == "__main__":
    main()
