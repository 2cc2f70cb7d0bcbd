package sim

import (
	"bytes"
	"fmt"
	"math"
	"strings"
)

// answerLine lets a scale answer the line that input starts with.
func answerLine(d *Serial, input []byte, answer func(command string) string) int {
	command, _, whole := bytes.Cut(input, []byte("\r\n"))
	if !whole {
		return 0
	}
	d.output = append(d.output, answer(string(command))+"\r\n"...)
	return len(command) + 2
}

type mtSICS struct{}

const sicsSerial = `I4 A "B021002593"`

func (mtSICS) boot(d *Serial) { d.output = append(d.output, sicsSerial+"\r\n"...) }
func (mtSICS) tick(*Serial)   {}

func (mtSICS) obey(d *Serial, input []byte) int {
	return answerLine(d, input, func(command string) string {
		switch {
		case command == "I4":
			return sicsSerial
		case command != "SI":
			return "ES"
		case math.IsInf(d.grams, 1):
			return "S +"
		}
		return fmt.Sprintf("S S %10.2f g", d.grams)
	})
}

type andScale struct{}

func (andScale) boot(*Serial) {}
func (andScale) tick(*Serial) {}

func (andScale) obey(d *Serial, input []byte) int {
	return answerLine(d, input, func(command string) string {
		switch {
		case command != "Q":
			return "EC,E01"
		case math.IsInf(d.grams, 1):
			return "OL,+9999999E+19"
		}
		return fmt.Sprintf("ST,%+09.3f kg", d.grams/1000)
	})
}

// openScale prints five readings a second, until an x opens its menu.
type openScale struct {
	ticks  int
	inMenu bool
}

func (o *openScale) boot(d *Serial) {
	*o = openScale{}
	d.output = append(d.output, "Serial Load Cell Converter version 1.2\r\nPress x to bring up settings\r\nReadings:\r\n"...)
}

func (o *openScale) obey(_ *Serial, input []byte) int {
	o.inMenu = o.inMenu || bytes.ContainsRune(input, 'x')
	return len(input)
}

func (o *openScale) tick(d *Serial) {
	if o.ticks++; o.ticks%4 == 0 && !o.inMenu {
		weight := strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%.3f", d.grams/1000), "+"))
		d.output = fmt.Appendf(d.output, "%d,%s,kg,24.31,\r\n", o.ticks*50, weight)
	}
}
