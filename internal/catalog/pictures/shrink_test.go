package pictures

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/store"
)

// turnedRight is the Exif segment of a photo that was taken upright.
const turnedRight = "\xFF\xE1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"

func photo(t testing.TB, width, height int) []byte {
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420), nil))
	return file.Bytes()
}

// claiming gives a small JPEG whose frame has another marker and size.
func claiming(t *testing.T, marker byte, side uint16) []byte {
	data := photo(t, 8, 8)
	frame := data[bytes.Index(data, []byte{0xFF, markerBaseline}):]
	frame[1] = marker
	binary.BigEndian.PutUint16(frame[5:], side)
	binary.BigEndian.PutUint16(frame[7:], side)
	return data
}

func padded(data []byte, by int) io.Reader {
	return io.MultiReader(bytes.NewReader(data), bytes.NewReader(make([]byte, by)))
}

func decoded(t *testing.T, p store.Picture) image.Image {
	shown, _, err := image.Decode(bytes.NewReader(p.Bytes))
	require.NoError(t, err)
	return shown
}

func TestALargePhotoIsShrunkAndStaysUpright(t *testing.T) {
	// A phone's "motion photo" has a film after its end.
	picture, err := read(t.Context(), padded(withSegments(photo(t, 4000, 100), []byte(turnedRight)), maxBytes))
	require.NoError(t, err)
	require.Equal(t, image.Pt(1600, 40), decoded(t, picture).Bounds().Size())
	require.Equal(t, turnedRight, string(readJPEGHeader(picture.Bytes).appearance))
	require.Less(t, len(picture.Bytes), 10_000)

	_, err = read(t.Context(), padded(photo(t, 8, 8), maxPhotoBytes))
	require.ErrorIs(t, err, errPhotoTooLarge)
}

func TestAShrunkPictureKeepsItsClearBackground(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewNRGBA(image.Rect(0, 0, 1, 3000))))
	picture, err := read(t.Context(), &file)
	require.NoError(t, err)
	require.Equal(t, image.Pt(1, 1600), decoded(t, picture).Bounds().Size())
	require.Equal(t, color.NRGBA{}, decoded(t, picture).At(0, 0))
}

func TestAPictureOfOrdinarySizeIsKeptAsItIs(t *testing.T) {
	data := photo(t, maxSide, 8)
	picture, err := read(t.Context(), bytes.NewReader(data))
	require.NoError(t, err)
	require.Equal(t, data, picture.Bytes)
}

func TestDimensionsAreJudgedBeforeDecoding(t *testing.T) {
	const markerProgressive = 0xC2
	_, err := read(t.Context(), bytes.NewReader(claiming(t, markerBaseline, 30_000)))
	require.ErrorIs(t, err, errTooManyPixels)

	for marker, fits := range map[byte]bool{markerBaseline: true, markerProgressive: false} {
		data := claiming(t, marker, 7000)
		size, err := jpeg.DecodeConfig(bytes.NewReader(data))
		require.NoError(t, err)
		require.Equal(t, fits, decodedBytes(store.Picture{MediaType: "image/jpeg", Bytes: data}, size) <= maxDecodedBytes)
	}
}
