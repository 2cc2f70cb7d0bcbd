package brand

import (
	"bufio"
	"encoding/binary"
	"image"
	_ "image/gif" // for its dimensions
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/abema/go-mp4"
	_ "golang.org/x/image/webp" // for its dimensions

	"shelfd/internal/catalog/pictures"
	"shelfd/internal/fault"
)

// MediaName names a file by a digest of its bytes and its format, so it is the same on every box.
type MediaName string

// kind is the first half of a media type.
type kind string

const (
	picture kind = "image"
	video   kind = "video"
	font    kind = "font"

	digestBytes = 16
	// maxStillBytes bounds a picture or a font, and maxPixels what a kiosk's browser is asked to decode.
	maxStillBytes = 20_000_000
	maxPixels     = 36_000_000
)

var (
	mediaTypes = map[string]string{
		"jpg": "image/jpeg", "png": "image/png", "gif": "image/gif", "webp": "image/webp", "avif": "image/avif", "svg": "image/svg+xml",
		"mp4": "video/mp4", "webm": "video/webm",
		"woff2": "font/woff2", "woff": "font/woff", "ttf": "font/ttf", "otf": "font/otf",
	}
	namePattern = regexp.MustCompile(`^[0-9a-f]{32}\.(\w+)$`)

	errUnknownFormat = fault.New(fault.WrongType, "not_media", "the file is not a picture, video or font that a kiosk can show").
				WithFix("save it as JPEG, PNG, GIF, WebP, AVIF, SVG, MP4, WebM, WOFF2, WOFF, TTF or OTF")
	errDamaged = fault.New(fault.Unusable, "media_damaged", "the file is damaged or cut short").
			WithFix("save or download it again")
	errCodec = fault.New(fault.WrongType, "video_codec", "the file has no video that a kiosk can play; HEVC and ProRes are not played").
			WithFix("export it as MP4 with H.264")
	errTooManyPixels = fault.New(fault.TooLarge, "too_many_pixels", "the picture has more than 36 million pixels").
				WithFix("save it smaller; 3840 pixels across fill any screen")
)

// mediaType is empty for what is no file's name.
func (n MediaName) mediaType() string {
	match := namePattern.FindStringSubmatch(string(n))
	if match == nil {
		return ""
	}
	return mediaTypes[match[1]]
}

func (n MediaName) kind() kind { return kindOf(n.mediaType()) }

func kindOf(mediaType string) kind {
	first, _, _ := strings.Cut(mediaType, "/")
	return kind(first)
}

// formatOf tells a file's extension from its first bytes, whatever its sender claims. It is empty if unknown.
func formatOf(start []byte) string {
	mediaType := pictures.MediaType(start)
	switch {
	case mediaType != "":
	case len(start) > 12 && string(start[4:8]) == "ftyp":
		// This first box is read whole, and a real one has a few dozen bytes.
		if size := binary.BigEndian.Uint32(start); size < 16 || size > 1024 {
			return ""
		}
		// QuickTime shares the container, and browsers play it. So do HEIC photos, which they do not show.
		if !slices.Contains([]string{"heic", "heix", "mif1"}, string(start[8:12])) {
			return "mp4"
		}
	default:
		mediaType = http.DetectContentType(start)
	}
	for extension, known := range mediaTypes {
		if known == mediaType {
			return extension
		}
	}
	return ""
}

// inspect refuses now what a kiosk would skip in silence. It reads only headers.
func inspect(format string, file io.ReadSeeker, size int64) error {
	switch format {
	case "mp4":
		return inspectMP4(file, size)
	case "jpg", "png", "gif", "webp":
		dimensions, _, err := image.DecodeConfig(bufio.NewReader(file))
		if err != nil {
			return errDamaged
		}
		if int64(dimensions.Width)*int64(dimensions.Height) > maxPixels {
			return errTooManyPixels
		}
	}
	return nil
}

func inspectMP4(file io.ReadSeeker, size int64) error {
	const maxBoxes = 100_000
	toCodecs := mp4.BoxPath{mp4.BoxTypeMoov(), mp4.BoxTypeTrak(), mp4.BoxTypeMdia(), mp4.BoxTypeMinf(), mp4.BoxTypeStbl(), mp4.BoxTypeStsd()}
	var codecs []string
	boxes := 0
	_, err := mp4.ReadBoxStructure(file, func(box *mp4.ReadHandle) (any, error) {
		boxes++
		depth := len(box.Path)
		switch info := box.BoxInfo; {
		case boxes > maxBoxes || info.Size < info.HeaderSize || info.Size > uint64(size)-info.Offset:
			return nil, errDamaged
		case depth > len(toCodecs):
			codecs = append(codecs, info.Type.String())
		case info.Type == toCodecs[depth-1]:
			return box.Expand()
		}
		return nil, nil
	})
	if err != nil || len(codecs) == 0 {
		return errDamaged
	}
	for _, playable := range []string{"avc1", "avc3", "vp09", "av01"} {
		if slices.Contains(codecs, playable) {
			return nil
		}
	}
	return errCodec
}
