package standing

import (
	"cmp"
	"database/sql/driver"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"shelfd/internal/query/sandbox"
)

// tally keeps up one aggregate of one group. Values leave in the order in which they came, and are never NULL.
type tally interface {
	add(seq int64, value driver.Value)
	remove(seq int64, value driver.Value)
	value() (driver.Value, error)
}

type count int64

func (c *count) add(int64, driver.Value)      { *c++ }
func (c *count) remove(int64, driver.Value)   { *c-- }
func (c *count) value() (driver.Value, error) { return int64(*c), nil }

type distinctCount map[string]int

func (d distinctCount) add(_ int64, value driver.Value)    { d[identity(value)]++ }
func (d distinctCount) remove(_ int64, value driver.Value) { uncount(d, identity(value)) }
func (d distinctCount) value() (driver.Value, error)       { return int64(len(d)), nil }

func uncount[K comparable](counts map[K]int, key K) {
	if counts[key]--; counts[key] == 0 {
		delete(counts, key)
	}
}

// exactBits holds any sum of floats without rounding, so a value that has left leaves no trace.
const exactBits = 2200

// sum is SQLite's sum, total or avg.
type sum struct {
	function      string
	finite        big.Float
	terms, floats int
	// above and below count the infinite terms.
	above, below int
}

func (s *sum) add(_ int64, value driver.Value)    { s.take(1, value) }
func (s *sum) remove(_ int64, value driver.Value) { s.take(-1, value) }

func (s *sum) take(sign int, value driver.Value) {
	s.terms += sign
	if _, isFloat := value.(float64); isFloat {
		s.floats += sign
	}
	switch number := numberOf(value); {
	case number.IsInf() && number.Sign() > 0:
		s.above += sign
	case number.IsInf():
		s.below += sign
	case sign > 0:
		s.finite.SetPrec(exactBits).Add(&s.finite, number)
	default:
		s.finite.Sub(&s.finite, number)
	}
}

func (s *sum) value() (driver.Value, error) {
	total, _ := s.finite.Float64()
	switch {
	case s.terms == 0 && s.function != "total", s.above > 0 && s.below > 0:
		return nil, nil
	case s.above+s.below > 0:
		return math.Inf(s.above - s.below), nil
	case s.function == "avg":
		return total / float64(s.terms), nil
	case s.function == "total", s.floats > 0:
		return total, nil
	}
	whole, accuracy := s.finite.Int64()
	if accuracy != big.Exact {
		return nil, sandbox.Wrong("integer overflow").WithFix("use total in the place of sum")
	}
	return whole, nil
}

// decimalSum has as many places as the longest of its terms.
type decimalSum struct {
	total  decimal.Decimal
	places map[int32]int
}

func (s *decimalSum) add(_ int64, value driver.Value) {
	term, _ := decimal.NewFromString(textOf(value)) // decimal_add wrote it
	s.total = s.total.Add(term)
	s.places[-term.Exponent()]++
}

func (s *decimalSum) remove(_ int64, value driver.Value) {
	term, _ := decimal.NewFromString(textOf(value))
	s.total = s.total.Sub(term)
	uncount(s.places, -term.Exponent())
}

func (s *decimalSum) value() (driver.Value, error) {
	if len(s.places) == 0 {
		return nil, nil
	}
	return s.total.StringFixed(slices.Max(slices.Collect(maps.Keys(s.places)))), nil
}

// extreme is max, or with a sign of -1 min.
type extreme struct {
	sign int
	// contenders are the values that no later one beats, so the first is the best.
	contenders []contender
}

type contender struct {
	seq   int64
	value driver.Value
}

func (e *extreme) add(seq int64, value driver.Value) {
	kept := len(e.contenders)
	for kept > 0 && e.sign*compareValues(value, e.contenders[kept-1].value) > 0 {
		kept--
	}
	e.contenders = append(e.contenders[:kept], contender{seq, value})
}

// remove may drop another value of the same event, which is about to leave too.
func (e *extreme) remove(seq int64, _ driver.Value) {
	if len(e.contenders) > 0 && e.contenders[0].seq == seq {
		e.contenders = dropFirst(e.contenders)
	}
}

// value is left to SQLite, which is shown the first contender's event.
func (e *extreme) value() (driver.Value, error) { return nil, nil }

// The classes of value, in SQLite's order.
const (
	nullClass byte = iota
	numberClass
	textClass
	blobClass
)

func classOf(value driver.Value) byte {
	switch value.(type) {
	case int64, float64:
		return numberClass
	case string:
		return textClass
	case []byte:
		return blobClass
	}
	return nullClass
}

func numberOf(value driver.Value) *big.Float {
	if whole, isWhole := value.(int64); isWhole {
		return new(big.Float).SetInt64(whole)
	}
	float, _ := value.(float64)
	return big.NewFloat(float)
}

// textOf is empty for a number.
func textOf(value driver.Value) string {
	if blob, isBlob := value.([]byte); isBlob {
		return string(blob)
	}
	text, _ := value.(string)
	return text
}

func compareValues(a, b driver.Value) int {
	if classOf(a) == numberClass && classOf(b) == numberClass {
		return numberOf(a).Cmp(numberOf(b))
	}
	return cmp.Or(cmp.Compare(classOf(a), classOf(b)), strings.Compare(textOf(a), textOf(b)))
}

// identity is the same for values that SQLite puts in one group, such as 1 and 1.0.
func identity(values ...driver.Value) string {
	var id []byte
	for _, value := range values {
		text := textOf(value)
		switch number := value.(type) {
		case int64:
			text = strconv.FormatInt(number, 10)
		case float64:
			text = strconv.FormatFloat(number, 'e', -1, 64)
			if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
				text = strconv.FormatInt(int64(number), 10)
			}
		}
		// No text holds 0xFF, so one key cannot run into the next.
		id = append(append(append(id, classOf(value)), text...), 0, 0xFF)
	}
	return string(id)
}
