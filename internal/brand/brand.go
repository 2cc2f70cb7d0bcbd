// Package brand dresses kiosks in a shop's logo, colours, wording and media.
package brand

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"shelfd/internal/fault"
)

const (
	maxPlaylist  = 50
	maxGalleries = 500
	maxGallery   = 12
	maxLanguages = 20
	maxWords     = 300
	// maxLetters bounds a phrase, and maxNameBytes a style or the key of a phrase.
	maxLetters   = 200
	maxNameBytes = 1024

	leastSeconds = 3
	mostSeconds  = 600
)

// languageCode is a language with perhaps a script and a region, which every browser can take.
var languageCode = regexp.MustCompile(`^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-\d{3})?$`)

// Brand is all that a shop chooses for its kiosks. The zero Brand is shelfd's own look.
type Brand struct {
	Logo       MediaName `json:"logo,omitempty"`
	Accent     string    `json:"accent,omitempty" doc:"A colour such as #b4532a"`
	Background string    `json:"background,omitempty"`
	Serif      bool      `json:"serif,omitempty" doc:"Sets headings in a serif typeface"`
	Font       MediaName `json:"font,omitempty" doc:"The shop's own typeface, for headings"`

	Language string           `json:"language,omitempty" doc:"Of kiosks whose address names none, such as fr or pt-BR"`
	Words    map[string]Words `json:"words,omitempty" doc:"By language"`

	Playlist []MediaName `json:"playlist,omitempty" doc:"Pictures and videos, for when nothing is in hand"`
	Seconds  int         `json:"seconds,omitempty" doc:"How long a picture of the playlist stays; 8 if left out"`
	Uncut    bool        `json:"uncut,omitempty" doc:"Shows the playlist whole, where it would be cropped to fill the screen"`

	Galleries map[string]Gallery `json:"galleries,omitempty" doc:"By style, or by name for a product that has no style"`
	Link      string             `json:"link,omitempty" doc:"The QR code's address, such as https://shop.example/p/{sku}"`
}

// Words replace the kiosk's own phrases, by key.
type Words map[string]string

// Gallery is the pictures and videos of one style.
type Gallery struct {
	Title string      `json:"title,omitempty" doc:"What staff call the style; kiosks do not show it"`
	Media []MediaName `json:"media"`
}

// Media lists the files that the brand uses, each once.
func (b Brand) Media() []MediaName {
	names := append([]MediaName{b.Logo, b.Font}, b.Playlist...)
	for _, gallery := range b.Galleries {
		names = append(names, gallery.Media...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name MediaName) bool { return name == "" })
}

// Check finds what is wrong with the brand, but for files that the box lacks.
func (b Brand) Check() error {
	return cmp.Or(b.checkLook(), b.checkWords(), b.checkPlaylist(), b.checkGalleries(), checkLink(b.Link))
}

func (b Brand) checkLook() error {
	if b.Logo != "" && b.Logo.kind() != picture {
		return wrongKind("logo", b.Logo, "a picture")
	}
	if b.Font != "" && b.Font.kind() != font {
		return wrongKind("font", b.Font, "a font")
	}
	return cmp.Or(checkColour("accent", b.Accent), checkColour("background", b.Background))
}

func checkColour(field, text string) error {
	if _, ok := parseColour(text); text != "" && !ok {
		return fault.InvalidField(field, "%.20q is not a colour", text).
			WithFix("write it like #b4532a").WithReason("bad_colour", "")
	}
	return nil
}

func (b Brand) checkWords() error {
	if len(b.Words) > maxLanguages {
		return tooMany("words", "languages", maxLanguages)
	}
	if b.Language != "" {
		if err := checkLanguage(b.Language); err != nil {
			return err
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(b.Words)) {
		if err := cmp.Or(checkLanguage(tag), b.Words[tag].check()); err != nil {
			return err
		}
	}
	return nil
}

func checkLanguage(text string) error {
	if languageCode.MatchString(text) {
		return nil
	}
	return fault.InvalidField("language", "%.40q is not a language's code", text).
		WithFix("write it like fr, ar or pt-BR").WithReason("bad_language", "")
}

func (w Words) check() error {
	if len(w) > maxWords {
		return tooMany("words", "phrases in a language", maxWords)
	}
	for key, text := range w {
		if len(key) > maxNameBytes || utf8.RuneCountInString(text) > maxLetters {
			return fault.InvalidField("words", "the phrase %.40q is longer than %d letters", key, maxLetters).WithFix("shorten it")
		}
	}
	return nil
}

func (b Brand) checkPlaylist() error {
	if b.Seconds != 0 && (b.Seconds < leastSeconds || b.Seconds > mostSeconds) {
		return fault.InvalidField("seconds", "a picture cannot stay for %d seconds", b.Seconds).
			WithFix("choose from %d to %d", leastSeconds, mostSeconds).WithReason("bad_seconds", "")
	}
	return checkSlides("playlist", b.Playlist, maxPlaylist)
}

func (b Brand) checkGalleries() error {
	if len(b.Galleries) > maxGalleries {
		return tooMany("galleries", "galleries", maxGalleries)
	}
	for style, gallery := range b.Galleries {
		if strings.TrimSpace(style) == "" || max(len(style), len(gallery.Title)) > maxNameBytes {
			return fault.InvalidField("galleries", "%.40q is not a style", style).
				WithFix("give a product's style, or its name if it has none")
		}
		if err := checkSlides("galleries", gallery.Media, maxGallery); err != nil {
			return err
		}
	}
	return nil
}

func checkSlides(field string, names []MediaName, most int) error {
	if len(names) > most {
		return tooMany(field, "pictures and videos in one list", most)
	}
	for _, name := range names {
		if kind := name.kind(); kind != picture && kind != video {
			return wrongKind(field, name, "a picture or a video")
		}
	}
	return nil
}

func tooMany(field, what string, most int) error {
	return fault.InvalidField(field, "there can be at most %d %s", most, what).
		WithFix("remove some").WithReason("brand_too_many", fmt.Sprint(most))
}

func wrongKind(field string, name MediaName, wanted string) error {
	return fault.InvalidField(field, "%.60q is not %s", name, wanted).
		WithFix("upload one, and give the name that it gets").WithReason("wrong_media", "")
}
