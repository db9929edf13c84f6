"""Draws the pictures that the classifier is tested on, and saves them in the ways that people do."""

from pathlib import Path

from PIL import ExifTags, Image, ImageDraw


def draw_clock(width: int, height: int) -> Image.Image:
    """Off centre, on a gradient, and with hard edges, so that any mistake in turning, cutting or scaling shows."""
    image = Image.new("RGB", (width, height))
    draw = ImageDraw.Draw(image)
    for y in range(height):
        draw.line([(0, y), (width, y)], (230 - 90 * y // height, 210, 150 + 80 * y // height))
    x, y, radius = width * 53 // 100, height * 48 // 100, min(width, height) * 38 // 100
    draw.ellipse([x - radius, y - radius, x + radius, y + radius], "white", "saddlebrown", radius // 10)

    def ray(direction: complex, begin: float, end: float, colour: str, thickness: float) -> None:
        ends = [complex(x, y) + direction * radius * share for share in (begin, end)]
        draw.line([(round(end.real), round(end.imag)) for end in ends], colour, max(1, round(radius * thickness)))

    for minute in range(60):
        ray(1j ** (minute / 15), 0.78 if minute % 5 else 0.66, 0.85, "black", 0.01 if minute % 5 else 0.04)
    ray(0.85 - 0.5j, 0, 0.7, "black", 0.04)
    ray(-0.8 - 0.6j, 0, 0.45, "black", 0.06)
    ray(-0.3 + 0.95j, -0.1, 0.7, "red", 0.015)
    return image


def save_pictures(folder: Path) -> list[Path]:
    wide = draw_clock(640, 427)
    wide.resize((224, 224), Image.Resampling.NEAREST).convert("L").save(folder / "small-grey.png")
    wide.save(folder / "wide.png")
    wide.save(folder / "wide.jpg", quality=90)
    draw_clock(301, 500).convert("RGBA").save(folder / "tall-alpha.png")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    wide.transpose(Image.Transpose.ROTATE_90).save(folder / "sideways.jpg", quality=90, progressive=True, exif=exif)
    return sorted(folder.iterdir())
