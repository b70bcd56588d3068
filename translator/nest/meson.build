translator_parts += {'nest': files('forecast.cpp', 'nest.cpp', 'text.cpp', 'validate.cpp')}
