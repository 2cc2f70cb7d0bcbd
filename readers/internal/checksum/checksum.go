// Package checksum holds the frame checks of the serial protocols.
package checksum

// Sum adds the bytes modulo 256.
func Sum(data []byte) byte {
	var sum byte
	for _, b := range data {
		sum += b
	}
	return sum
}

// MCRF4XX is the CRC of Chafon's frames.
func MCRF4XX(data []byte) uint16 {
	crc := uint16(0xFFFF)
	for _, b := range data {
		crc ^= uint16(b)
		for range 8 {
			crc = crc>>1 ^ 0x8408*(crc&1)
		}
	}
	return crc
}

// Gen2 is the CRC that a UHF tag computes over its PC word and EPC.
func Gen2(data []byte) uint16 {
	crc := uint16(0xFFFF)
	for _, b := range data {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
	}
	return ^crc
}

// ThingMagic shares Gen2's polynomial, but shifts the message in at the bottom
// of the register, so no CCITT routine computes it.
func ThingMagic(data []byte) uint16 {
	crc := uint16(0xFFFF)
	for _, b := range data {
		for bit := 7; bit >= 0; bit-- {
			crc = (crc<<1 | uint16(b>>bit&1)) ^ 0x1021*(crc>>15)
		}
	}
	return crc
}
