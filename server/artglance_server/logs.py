"""Logs are one JSON object a line, on standard error."""

import json
import logging
import time


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        moment = getattr(record, "happened", record.created)
        second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment))
        line = {
            "time": f"{second}.{int(moment % 1 * 1000):03}Z",
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("artglance_server").setLevel(level.upper())
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # the caller is told instead
    logging.raiseExceptions = False  # a full disk under the log must not flood the terminal
