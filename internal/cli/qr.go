package cli

import (
	"strings"

	"rsc.io/qr"
)

const (
	qrMargin = 4
	// A scanner needs dark on light, whatever the terminal's own colours.
	blackOnWhite = "\x1b[30;107m"
	plainColours = "\x1b[0m"
)

// terminalQR draws two rows of the code in each line of text. Text too long for a code gives nothing.
func terminalQR(text string) string {
	code, err := qr.Encode(text, qr.L)
	if err != nil {
		return ""
	}
	var out strings.Builder
	for y := -qrMargin; y < code.Size+qrMargin; y += 2 {
		out.WriteString(blackOnWhite)
		for x := -qrMargin; x < code.Size+qrMargin; x++ {
			out.WriteString(halfBlocks(code.Black(x, y), code.Black(x, y+1)))
		}
		out.WriteString(plainColours + "\n")
	}
	return out.String()
}

func halfBlocks(upper, lower bool) string {
	switch {
	case upper && lower:
		return "█"
	case upper:
		return "▀"
	case lower:
		return "▄"
	}
	return " "
}
