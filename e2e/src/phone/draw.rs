//! Draws a screen, with a bitmap font that has Chinese too.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use super::widget::{Bounds, Screen, Widget};

type Colour = [u8; 3];

const PAPER: Colour = [250, 250, 252];
const INK: Colour = [28, 28, 32];
const FAINT: Colour = [150, 150, 158];
const PANEL: Colour = [226, 230, 240];
const ACCENT: Colour = [50, 100, 220];
/// Screen pixels to a font pixel.
const SCALE: i32 = 3;

pub(super) fn png(screen: &Screen) -> Vec<u8> {
    let mut canvas = Canvas::new(screen, FAINT);
    canvas.fill(screen.root.bounds, PAPER);
    let widgets = screen.root.walk().into_iter().map(|(_, widget)| widget);
    widgets.chain(&screen.painted).for_each(|widget| canvas.widget(widget));
    canvas.png()
}

/// What newer versions give for a secure window.
pub(super) fn black_png(screen: &Screen) -> Vec<u8> {
    Canvas::new(screen, [0; 3]).png()
}

struct Canvas {
    width: i32,
    height: i32,
    pixels: Vec<u8>,
}

impl Canvas {
    fn new(screen: &Screen, colour: Colour) -> Self {
        let Screen { width, height, .. } = *screen;
        Self { width, height, pixels: colour.repeat((width * height) as usize) }
    }

    fn widget(&mut self, widget: &Widget) {
        let [left, top, right, bottom] = widget.bounds;
        let mut ink = if widget.is("showing-hint") { FAINT } else { INK };
        if widget.is("checkable") {
            let (on, knob) = (widget.is("checked"), (right - left) / 2);
            self.fill([left, top + 20, right, bottom - 20], if on { ACCENT } else { FAINT });
            let start = if on { left + knob } else { left };
            self.fill([start + 10, top + 30, start + knob - 10, bottom - 30], PAPER);
        } else if widget.class.ends_with(".Button") {
            self.fill(widget.bounds, ACCENT);
            ink = PAPER;
        } else if widget.is("clickable") {
            self.fill([left + 8, top + 8, right - 8, bottom - 8], PANEL);
        }
        match widget.text.as_str() {
            _ if widget.class.ends_with("ImageButton") => self.text("←", widget.bounds, ink),
            text if widget.is("password") && !widget.is("showing-hint") => {
                self.text(&"•".repeat(text.chars().count()), widget.bounds, ink);
            }
            text => self.text(text, widget.bounds, ink),
        }
    }

    fn text(&mut self, text: &str, [left, top, right, bottom]: Bounds, ink: Colour) {
        let (mut x, y) = (left + 24, (top + bottom) / 2 - 8 * SCALE);
        for glyph in text.chars().filter_map(unifont::get_glyph) {
            let advance = glyph.get_width() as i32 * SCALE;
            if x + advance > right {
                return;
            }
            let dots =
                (0..glyph.get_width()).flat_map(|column| (0..16).map(move |row| (column, row)));
            for (column, row) in dots.filter(|&(column, row)| glyph.get_pixel(column, row)) {
                let (x, y) = (x + column as i32 * SCALE, y + row as i32 * SCALE);
                self.fill([x, y, x + SCALE, y + SCALE], ink);
            }
            x += advance;
        }
    }

    fn fill(&mut self, [left, top, right, bottom]: Bounds, colour: Colour) {
        let (left, right) = (left.clamp(0, self.width), right.clamp(0, self.width));
        let line = colour.repeat((right - left).max(0) as usize);
        for y in top.max(0)..bottom.min(self.height) {
            let start = (y * self.width + left) as usize * 3;
            self.pixels[start..start + line.len()].copy_from_slice(&line);
        }
    }

    fn png(&self) -> Vec<u8> {
        let mut png = Vec::new();
        PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up)
            .write_image(
                &self.pixels,
                self.width as u32,
                self.height as u32,
                ExtendedColorType::Rgb8,
            )
            .expect("the buffer has the canvas's size");
        png
    }
}
