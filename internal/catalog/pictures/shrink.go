package pictures

import (
	"bytes"
	"image"
	"image/color"
	_ "image/gif" // for its dimensions
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // for decoding

	"shelfd/store"
)

const (
	// maxPixels is as much as a kiosk's browser is asked to decode.
	maxPixels = 64_000_000
	// A picture with a side over maxSide is shrunk until its longer side is shrunkSide, which fills a 4K kiosk's frame.
	maxSide    = 2048
	shrunkSide = 1600
	// maxDecodedBytes takes the 50 megapixels of a phone's camera.
	maxDecodedBytes = 160 << 20
	jpegQuality     = 85
)

// canShrink leaves out GIF, which would lose its motion.
func canShrink(mediaType string) bool {
	return mediaType == "image/jpeg" || mediaType == "image/png" || mediaType == "image/webp"
}

// decodedBytes is the most that decoding takes. It counts a PNG as interlaced, which doubles it.
func decodedBytes(p store.Picture, size image.Config) int64 {
	perPixel := int64(8)
	switch model := size.ColorModel; {
	case p.MediaType == "image/jpeg" && readJPEGHeader(p.Bytes).progressive:
		perPixel = 15
		if model == color.CMYKModel || model == color.RGBAModel {
			perPixel = 24
		}
	case p.MediaType == "image/jpeg" && (model == color.YCbCrModel || model == color.GrayModel):
		perPixel = 3
	case model == color.RGBA64Model, model == color.NRGBA64Model, model == color.Gray16Model:
		perPixel = 16
	}
	return perPixel * pixels(size)
}

func pixels(size image.Config) int64 { return int64(size.Width) * int64(size.Height) }

// shrink gives a picture as it is if it cannot be decoded, since a browser may still show most of it.
func shrink(p store.Picture) (store.Picture, error) {
	original, _, undecodable := image.Decode(bytes.NewReader(p.Bytes))
	if undecodable != nil {
		return p, nil
	}
	// Scaling by halves at most looks at every pixel, and a filter that does so takes ten times the memory.
	small := fit(fit(original, 2*shrunkSide), shrunkSide)
	var encoded bytes.Buffer
	if opaque, tells := small.(interface{ Opaque() bool }); !tells || !opaque.Opaque() {
		err := png.Encode(&encoded, small)
		return store.Picture{MediaType: "image/png", Bytes: encoded.Bytes()}, err
	}
	if err := jpeg.Encode(&encoded, small, &jpeg.Options{Quality: jpegQuality}); err != nil {
		return store.Picture{}, err
	}
	data := encoded.Bytes()
	if p.MediaType == "image/jpeg" && original.ColorModel() == color.YCbCrModel {
		data = withSegments(data, readJPEGHeader(p.Bytes).appearance)
	}
	return store.Picture{MediaType: "image/jpeg", Bytes: data}, nil
}

func fit(original image.Image, side int) image.Image {
	size := original.Bounds().Size()
	longer := max(size.X, size.Y)
	if longer <= side {
		return original
	}
	scaled := func(length int) int { return max(1, int(int64(length)*int64(side)/int64(longer))) }
	small := image.NewRGBA(image.Rect(0, 0, scaled(size.X), scaled(size.Y)))
	draw.ApproxBiLinear.Scale(small, small.Rect, original, original.Bounds(), draw.Src, nil)
	return small
}
