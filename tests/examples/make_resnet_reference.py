"""Records the logits that `transformers` gives for the test's pictures. It needs torch, which the tests do not."""

import tempfile
from pathlib import Path

import torch
import transformers
from pictures import save_pictures
from safetensors.numpy import save_file

MODEL = "microsoft/resnet-50"


def main() -> None:
    torch.set_grad_enabled(False)
    processor = transformers.ConvNextImageProcessorPil.from_pretrained(MODEL)
    model = transformers.ResNetForImageClassification.from_pretrained(MODEL).eval()
    logits = {}
    with tempfile.TemporaryDirectory() as folder:
        for path in save_pictures(Path(folder)):
            image = transformers.image_utils.load_image(str(path))
            logits[path.name] = model(**processor(image, return_tensors="pt")).logits[0].numpy()
    save_file(logits, Path(__file__).parent / "resnet.expected.safetensors")


if __name__ == "__main__":
    main()
