package tagid

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// cardBytes is the part of a card's id that is printed on it. A 125 kHz card's id has one more in front.
const cardBytes = 4

// Printed lists the ways in which the number on a card is written, or nothing for a tag that is no card.
// 1F00644BB6 bears "0006572982 100,19382": its last four bytes, then its last three as facility and card.
func Printed(tag string) []string {
	id, err := strconv.ParseUint(tag, 16, 64)
	if err != nil || len(tag) != 2*cardBytes && len(tag) != 2*(cardBytes+1) {
		return nil
	}
	number := uint32(id)
	facilityAndCard := fmt.Sprintf("%03d,%05d", uint8(number>>16), uint16(number))
	spellings := append(withAndWithoutZeros(number), facilityAndCard, fmt.Sprintf("%010d %s", number, facilityAndCard))
	if len(tag) == 2*cardBytes {
		// A MIFARE card's number is often its id read backwards.
		spellings = append(spellings, withAndWithoutZeros(bits.ReverseBytes32(number))...)
	}
	return spellings
}

// withAndWithoutZeros allows for a spreadsheet, which drops them.
func withAndWithoutZeros(number uint32) []string {
	return []string{fmt.Sprintf("%010d", number), fmt.Sprint(number)}
}

// Bearers lists the ids of the cards that could bear a printed number, the likeliest first.
func Bearers(printed string) []string {
	digits, _, _ := strings.Cut(printed, " ")
	number, err := strconv.ParseUint(digits, 10, 32)
	if err != nil {
		return nil
	}
	ids := []string{fmt.Sprintf("%08X", number), fmt.Sprintf("%08X", bits.ReverseBytes32(uint32(number)))}
	for version := range 256 {
		ids = append(ids, fmt.Sprintf("%02X%08X", version, number))
	}
	return ids
}
