package shop

import (
	"bytes"
	"embed"
	"fmt"
	"strconv"
	"text/template"
)

//go:embed pictures/*.svg
var pictureFiles embed.FS

// Look is what a product's picture is drawn from.
type Look struct {
	// Shape names a template in the pictures folder.
	Shape  string `toml:"shape"`
	Body   string `toml:"body"`
	Accent string `toml:"accent"`
	Parts  int    `toml:"parts"`
}

// Draw gives the picture as SVG.
func (l Look) Draw() ([]byte, error) {
	drawing, err := template.New(l.Shape+".svg").Funcs(template.FuncMap{
		"lighter": func(colour string, percent int) (string, error) { return blend(colour, 255, percent) },
		"darker":  func(colour string, percent int) (string, error) { return blend(colour, 0, percent) },
	}).ParseFS(pictureFiles, "pictures/frame.svg", "pictures/"+l.Shape+".svg")
	if err != nil {
		return nil, err
	}
	var picture bytes.Buffer
	err = drawing.Execute(&picture, l)
	return picture.Bytes(), err
}

// blend moves a #rrggbb colour part of the way to a grey level.
func blend(colour string, level, percent int) (string, error) {
	rgb, err := strconv.ParseInt(colour[1:], 16, 32)
	channel := func(shift int) int { return (int(rgb>>shift&255)*(100-percent) + level*percent) / 100 }
	return fmt.Sprintf("#%02x%02x%02x", channel(16), channel(8), channel(0)), err
}
