package federated

import (
	"database/sql/driver"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/remotedb"
)

// class is how a remote type appears in SQLite.
type class uint8

const (
	// opaque is text that the source would not compare as SQLite does.
	opaque class = iota
	text
	integer
	boolean
	bits
	decimal
	float
	date
	timestamp
	blob
)

type column struct {
	name  string
	class class
	// remoteType is the driver's name for it.
	remoteType string
}

func newColumn(dialect remotedb.Dialect, name, remoteType string) column {
	c := column{name: name, remoteType: strings.TrimPrefix(remoteType, "UNSIGNED ")}
	switch c.remoteType {
	case "TEXT", "VARCHAR", "CHAR", "BPCHAR", "UUID", "ENUM", "TINYTEXT", "MEDIUMTEXT", "LONGTEXT":
		c.class = text
	case "INT2", "INT4", "INT8", "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT":
		c.class = integer
	case "BOOL":
		c.class = boolean
	case "YEAR":
		c.class = bits
	case "BIT":
		if dialect == remotedb.MySQL {
			c.class = bits
		}
	case "NUMERIC", "DECIMAL":
		c.class = decimal
	case "FLOAT4", "FLOAT8", "FLOAT", "DOUBLE":
		c.class = float
	case "DATE":
		c.class = date
	case "TIMESTAMP", "TIMESTAMPTZ", "DATETIME":
		c.class = timestamp
	case "BYTEA", "BINARY", "VARBINARY", "BLOB", "TINYBLOB", "MEDIUMBLOB", "LONGBLOB", "GEOMETRY":
		c.class = blob
	}
	return c
}

// isSent reports whether a comparison with the column can go to the source.
func (c column) isSent() bool {
	return c.class != opaque && c.class != bits && c.class != float && c.class != blob
}

func (c column) declaration() string {
	declared := "TEXT"
	switch c.class {
	case integer, boolean, bits:
		declared = "INTEGER"
	case float:
		declared = "REAL"
	case decimal:
		declared = "TEXT COLLATE decimal"
	case blob:
		declared = "BLOB"
	}
	return sandbox.Quote(c.name) + " " + declared
}

// convert turns what either driver gives into the value that SQLite sees.
func (c column) convert(value any) driver.Value {
	switch typed := value.(type) {
	case bool:
		if typed {
			return int64(1)
		}
		return int64(0)
	case uint64:
		return c.fromText(strconv.FormatUint(typed, 10))
	case float32:
		return shortest(typed)
	case float64:
		if c.remoteType == "FLOAT4" {
			return shortest(float32(typed))
		}
		return typed
	case time.Time:
		return c.fromTime(typed)
	case []byte:
		return c.fromBytes(typed)
	case string:
		return c.fromText(typed)
	case int64, nil:
		return typed
	}
	return fmt.Sprint(value)
}

// shortest widens a small float as it is written, so that 19.99 stays 19.99.
func shortest(small float32) float64 {
	wide, _ := strconv.ParseFloat(strconv.FormatFloat(float64(small), 'g', -1, 32), 64) // it parses what it wrote
	return wide
}

func (c column) fromTime(moment time.Time) string {
	if c.class == date {
		return moment.Format(time.DateOnly)
	}
	return moment.UTC().Format(events.TimeLayout)
}

func (c column) fromBytes(raw []byte) driver.Value {
	switch {
	case c.class == blob:
		return raw
	case c.remoteType == "BIT":
		return c.fromText(new(big.Int).SetBytes(raw).String())
	}
	return c.fromText(string(raw))
}

// fromText keeps as text whatever does not fit its class, such as an integer past 63 bits.
func (c column) fromText(value string) driver.Value {
	switch c.class {
	case integer, bits:
		if number, err := strconv.ParseInt(value, 10, 64); err == nil {
			return number
		}
	case timestamp:
		if moment, err := time.Parse(time.DateTime, value); err == nil {
			return c.fromTime(moment)
		}
	}
	if c.remoteType == "BPCHAR" {
		value = strings.TrimRight(value, " ")
	}
	return strings.ToValidUTF8(value, "\uFFFD")
}
