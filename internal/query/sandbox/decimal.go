package sandbox

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"modernc.org/sqlite"
)

// decimalForm is bounded, because exact arithmetic on 1e999999999 would never end.
var decimalForm = regexp.MustCompile(`^[-+]?\d{1,200}(?:\.(\d{0,200}))?(?:[eE]([-+]?\d{1,3}))?$`)

// decimal is an exact number, and the places with which it is written.
type decimal struct {
	value  *big.Rat
	places int
}

// registerDecimals lets decimals stay text, which is exact, and yet compare, add and multiply as numbers.
func registerDecimals(d *sqlite.Driver) {
	d.MustRegisterCollationUtf8("decimal", CompareDecimals)
	d.MustRegisterDeterministicScalarFunction("decimal_add", 2, operator(decimal.plus))
	d.MustRegisterDeterministicScalarFunction("decimal_sub", 2, operator(decimal.minus))
	d.MustRegisterDeterministicScalarFunction("decimal_mul", 2, operator(decimal.times))
	d.MustRegisterFunction("decimal_sum", &sqlite.FunctionImpl{
		NArgs: 1, Deterministic: true,
		MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) {
			return &decimalSum{total: decimal{value: new(big.Rat)}}, nil
		},
	})
}

// IsDecimal reports whether text is a number that the decimal collation orders by value.
func IsDecimal(text string) bool { return decimalForm.MatchString(text) }

// CompareDecimals orders numbers by value, and any other text after them.
func CompareDecimals(left, right string) int {
	switch leftIs, rightIs := IsDecimal(left), IsDecimal(right); {
	case !leftIs && !rightIs:
		return strings.Compare(left, right)
	case !leftIs:
		return 1
	case !rightIs:
		return -1
	}
	// Floats settle most comparisons quickly. One out of range is infinite, which still orders rightly.
	roughLeft, _ := strconv.ParseFloat(left, 64)
	roughRight, _ := strconv.ParseFloat(right, 64)
	if roughLeft != roughRight || left == right {
		return cmp.Compare(roughLeft, roughRight)
	}
	exactLeft, _ := parseDecimal(left)
	exactRight, _ := parseDecimal(right)
	return exactLeft.value.Cmp(exactRight.value)
}

func parseDecimal(value driver.Value) (decimal, error) {
	text := fmt.Sprint(value)
	parts := decimalForm.FindStringSubmatch(text)
	if parts == nil {
		return decimal{}, fmt.Errorf("%.40q is not a decimal number", text)
	}
	exponent, _ := strconv.Atoi(parts[2]) // none is zero
	number, _ := new(big.Rat).SetString(text)
	return decimal{number, max(0, len(parts[1])-exponent)}, nil
}

func (d decimal) plus(other decimal) decimal {
	return decimal{new(big.Rat).Add(d.value, other.value), max(d.places, other.places)}
}

func (d decimal) minus(other decimal) decimal {
	return decimal{new(big.Rat).Sub(d.value, other.value), max(d.places, other.places)}
}

func (d decimal) times(other decimal) decimal {
	return decimal{new(big.Rat).Mul(d.value, other.value), d.places + other.places}
}

func (d decimal) String() string { return d.value.FloatString(d.places) }

func operator(apply func(left, right decimal) decimal) func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
	return func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		if args[0] == nil || args[1] == nil {
			return nil, nil
		}
		left, leftErr := parseDecimal(args[0])
		right, rightErr := parseDecimal(args[1])
		if err := cmp.Or(leftErr, rightErr); err != nil {
			return nil, err
		}
		return apply(left, right).String(), nil
	}
}

type decimalSum struct {
	total decimal
	terms int
}

func (s *decimalSum) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	return s.take(args[0], decimal.plus, 1)
}

func (s *decimalSum) WindowInverse(_ *sqlite.FunctionContext, args []driver.Value) error {
	return s.take(args[0], decimal.minus, -1)
}

func (s *decimalSum) take(value driver.Value, apply func(left, right decimal) decimal, terms int) error {
	if value == nil {
		return nil
	}
	term, err := parseDecimal(value)
	if err == nil {
		s.total, s.terms = apply(s.total, term), s.terms+terms
	}
	return err
}

func (s *decimalSum) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	if s.terms == 0 {
		return nil, nil
	}
	return s.total.String(), nil
}

func (s *decimalSum) Final(*sqlite.FunctionContext) {}
