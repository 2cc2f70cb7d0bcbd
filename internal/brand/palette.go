package brand

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// The contrast ratios of WCAG 2, levels AA and AAA.
const (
	readable = 4.5
	crisp    = 7
)

type colour [3]uint8

var (
	black = colour{0, 0, 0}
	white = colour{255, 255, 255}

	usualBackground = colour{0xf5, 0xf4, 0xf0}
	tones           = map[string]colour{
		"good": {0x1c, 0x8a, 0x44}, "warn": {0xb9, 0x74, 0x0a}, "bad": {0xc8, 0x2a, 0x22}, "info": {0x2f, 0x68, 0xc8},
	}

	hexColour = regexp.MustCompile(`^#[0-9a-fA-F]{6}$`)
)

// Palette gives colours by the names of the pages' design tokens.
type Palette map[string]string

// palette keeps the chosen background, and shades every colour of text until it can be read on each ground.
// "fill" is the accent as it was chosen, for shapes. A brand with no colours has no palette.
func (b Brand) palette() Palette {
	page, hasBackground := parseColour(b.Background)
	accent, hasAccent := parseColour(b.Accent)
	if !hasBackground && !hasAccent {
		return nil
	}
	if !hasBackground {
		page = usualBackground
	}
	ink := page.ink()
	if !hasAccent {
		accent = ink
	}
	// No ground is harder to read on than the page, where black or white always reaches 4.58.
	ground := func(c colour) colour { return c.shade(ink.ink(), min(crisp, contrast(ink, page)), ink) }
	colours := map[string]colour{
		"page":        page,
		"surface":     page.mix(white, 0.6),
		"sunken":      ground(page.mix(ink, 0.06)),
		"accent-soft": ground(page.mix(accent, 0.14)),
	}
	if ink == white {
		colours["surface"] = ground(page.mix(white, 0.07))
	}
	for name, tone := range tones {
		colours[name+"-soft"] = ground(page.mix(tone, 0.14))
	}
	var grounds []colour
	for _, c := range colours {
		grounds = append(grounds, c)
	}
	for name, tone := range tones {
		colours[name] = tone.shade(ink, readable, grounds...)
	}
	colours["text"] = ink.mix(page, 0.08).shade(ink, crisp, grounds...)
	colours["muted"] = ink.mix(page, 0.36).shade(ink, readable, grounds...)
	colours["accent"] = accent.shade(ink, readable, grounds...)
	colours["on-accent"] = colours["accent"].ink()
	colours["fill"] = accent
	colours["on-fill"] = accent.ink()
	colours["line"] = page.mix(ink, 0.16)
	colours["control-line"] = colours["muted"]

	palette := Palette{}
	for name, c := range colours {
		palette[name] = c.String()
	}
	return palette
}

func parseColour(text string) (c colour, ok bool) {
	if !hexColour.MatchString(text) {
		return c, false
	}
	value, _ := strconv.ParseUint(text[1:], 16, 24) // the pattern matched
	return colour{uint8(value >> 16), uint8(value >> 8), uint8(value)}, true
}

func (c colour) String() string { return fmt.Sprintf("#%x", c[:]) }

// ink is black or white, whichever reads better on c.
func (c colour) ink() colour {
	if contrast(c, black) > contrast(c, white) {
		return black
	}
	return white
}

// shade moves c towards another colour, no further than it takes to stand out from all of against.
func (c colour) shade(towards colour, ratio float64, against ...colour) colour {
	const steps = 100
	for step := range steps {
		shaded := c.mix(towards, float64(step)/steps)
		least := math.Inf(1)
		for _, other := range against {
			least = min(least, contrast(shaded, other))
		}
		if least >= ratio {
			return shaded
		}
	}
	return towards
}

func (c colour) mix(other colour, share float64) (mixed colour) {
	for i := range c {
		mixed[i] = uint8(math.Round(float64(c[i])*(1-share) + float64(other[i])*share))
	}
	return mixed
}

func contrast(one, other colour) float64 {
	a := one.luminance() + 0.05
	b := other.luminance() + 0.05
	return max(a/b, b/a)
}

func (c colour) luminance() (sum float64) {
	for i, weight := range [...]float64{0.2126, 0.7152, 0.0722} {
		level := float64(c[i]) / 255
		linear := level / 12.92
		if level > 0.04045 {
			linear = math.Pow((level+0.055)/1.055, 2.4)
		}
		sum += weight * linear
	}
	return sum
}
