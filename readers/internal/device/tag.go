package device

// HexTag writes an RFID id in upper-case hex, with one allocation for the usual sizes.
func HexTag(id []byte) string {
	const digits = "0123456789ABCDEF"
	text := make([]byte, 0, 128)
	for _, b := range id {
		text = append(text, digits[b>>4], digits[b&15])
	}
	return string(text)
}
