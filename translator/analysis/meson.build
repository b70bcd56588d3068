translator_parts += {'analysis': files('accesses.cpp', 'effort.cpp')}
