FROM python:3.11-slim

RUN useradd --uid 1000 --create-home blindspotter \
    && install -d -o blindspotter /data /models /certificates

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

USER blindspotter
WORKDIR /home/blindspotter
ENV BLINDSPOTTER_HOME=/data HF_HOME=/models
EXPOSE 8000
ENTRYPOINT ["blindspotter"]
CMD ["serve", "--host", "0.0.0.0"]
